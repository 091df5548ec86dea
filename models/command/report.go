package command

import (
	"context"
	"flag"
	"path/filepath"

	"github.com/strata/strata/models/run"
)

var reportCommand = subcommand{
	name: "report", arguments: "RUN", summary: "Draw a run's report.html again, also while it is in progress",
	example: "train-graph report runs/mnist-1",
	define: func(*flag.FlagSet) action {
		return func(ctx context.Context, c *console, args []string) error {
			if len(args) != 1 {
				return usagef("report takes one run's folder, but got %d", len(args))
			}
			if err := c.runner().Report(ctx, args[0]); err != nil {
				return err
			}
			return c.printf("%s\n", filepath.Join(args[0], "report.html"))
		}
	},
}

var compareCommand = subcommand{
	name: "compare", arguments: "RUN...", summary: "Tabulate runs with the settings in which they differ, and overlay their curves",
	example: "train-graph compare runs/mnist-* -out compare.html",
	define: func(f *flag.FlagSet) action {
		out := f.String("out", "compare.html", "the .html `FILE` for the curves, by default compare.html; \"\" draws none")
		return func(_ context.Context, c *console, args []string) error {
			if len(args) == 0 {
				return usagef("compare takes the folders of runs")
			}
			if *out != "" && filepath.Ext(*out) != ".html" {
				return usagef("-out is %q; expected a name that ends in .html", *out)
			}
			table, err := run.Compare(args, *out)
			if err != nil {
				return explainMissingFolder(err)
			}
			if *out != "" {
				c.log.Infof("the curves are in %s", *out)
			}
			return c.printf("%s", table)
		}
	},
}
