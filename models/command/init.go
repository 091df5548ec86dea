package command

import (
	"context"
	"flag"
)

var initCommand = subcommand{
	name: "init", summary: "Print the spec that suits some data, with its reasons",
	example: "train-graph init -data table.csv -target price > price.yaml",
	define: func(f *flag.FlagSet) action {
		flags := defineSpecFlags(f, false)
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
