package main

import (
	"context"
	"flag"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/tabular"
)

var imputeCommand = command{
	name: "impute", summary: "Fill in a table's empty cells, with an RBM or an autoencoder",
	example: "train-graph impute -run runs/table-1 -in gaps.csv -out whole.csv",
	define: func(f *flag.FlagSet) action {
		var ctx context.Context
		sampler := defineSamplerFlags(f)
		write := applying(f, false, func(m tabular.Model, t *dataset.Table) (*dataset.Table, error) {
			if err := m.Model.CheckGenerative(); err != nil && (given(f, "steps") || given(f, "seed")) {
				return nil, usagef("-steps and -seed are for Gibbs sampling, but %w", err)
			}
			defer func() { sampler.FirstRow += t.Len() }()
			return m.Impute(ctx, t, *sampler)
		})
		return func(running context.Context, c *console, args []string) error {
			if ctx = running; sampler.Steps < 1 {
				return usagef("-steps is %d; expected 1 or more", sampler.Steps)
			}
			return write(ctx, c, args)
		}
	},
}
