package command

import (
	"context"
	"flag"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/tabular"
)

var imputeCommand = subcommand{
	name: "impute", summary: "Fill in a table's empty cells, with an RBM or an autoencoder",
	example: "train-graph impute -run runs/table-1 -in gaps.csv -out whole.csv",
	define: func(f *flag.FlagSet) action {
		flags, sampler := defineApplyFlags(f), defineSamplerFlags(f)
		return func(ctx context.Context, c *console, args []string) error {
			if sampler.Steps < 1 {
				return usagef("-steps is %d; expected 1 or more", sampler.Steps)
			}
			return flags.applying(func(m tabular.Model, t *dataset.Table) (*dataset.Table, error) {
				if err := m.Model.CheckGenerative(); err != nil && given(f, "steps", "seed") {
					return nil, usagef("-steps and -seed are for Gibbs sampling, but %w", err)
				}
				if m.Model.IsVariational() && given(f, "steps", "seed") {
					return nil, usagef("-steps and -seed are for Gibbs sampling, but a variational autoencoder feeds its reconstructions back")
				}
				defer func() { sampler.FirstRow += t.Len() }()
				return m.Impute(ctx, t, *sampler)
			})(ctx, c, args)
		}
	},
}
