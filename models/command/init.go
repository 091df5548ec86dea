package command

import (
	"context"
	"flag"
)

var initCommand = subcommand{
	name: "init", summary: "Print the spec that suits some data, with its reasons; with -model, fill in what a spec leaves out",
	example: "train-graph init -data table.csv -target price > price.yaml",
	define: func(f *flag.FlagSet) action {
		flags := defineSpecFlags(f)
		flags.completes = true
		return func(ctx context.Context, c *console, _ []string) error {
			runner := c.runner()
			choice, err := flags.build(ctx, c, runner)
			if err != nil {
				return err
			}
			if _, err := runner.Prepare(ctx, choice.Spec); err != nil {
				return err
			}
			text, err := choice.Marshal()
			if err != nil {
				return err
			}
			return c.printf("%s", text)
		}
	},
}
