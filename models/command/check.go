package command

import (
	"context"
	"flag"
)

var checkCommand = subcommand{
	name: "check", summary: "Check a spec and its data, and print the plan",
	example: "train-graph check -model deepae.yaml",
	define: func(f *flag.FlagSet) action {
		flags := defineSpecFlags(f)
		return func(ctx context.Context, c *console, _ []string) error {
			runner := c.runner()
			choice, err := flags.build(ctx, c, runner)
			if err != nil {
				return err
			}
			job, err := runner.Prepare(ctx, choice.Spec)
			if err != nil {
				return err
			}
			for _, fact := range job.Plan() {
				if err := c.printf("%-12s %s\n", fact.Name, printable(fact.Value)); err != nil {
					return err
				}
			}
			return nil
		}
	},
}
