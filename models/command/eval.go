package command

import (
	"context"
	"flag"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/run"
	"github.com/strata/strata/models/tabular"
	"github.com/strata/strata/rbmgraph"
)

var evalCommand = subcommand{
	name: "eval", summary: "Print a model's metrics as JSON, on a file or else on the run's test rows",
	example: "train-graph eval -run runs/table-1 -in test.csv",
	define: func(f *flag.FlagSet) action {
		in, ais := defineInputFlags(f), rbmgraph.AIS{}
		split := f.String("split", "", "without -in, the run's rows to use: `NAME` is train, validation or test; by default the last of these that it has")
		f.IntVar(&ais.Chains, "chains", 100, "estimate an RBM's likelihood from `N` annealed chains; 100 by default")
		f.IntVar(&ais.Temperatures, "temperatures", 10_000, "anneal them in `N` steps; 10000 by default, and 0 leaves the likelihood out")
		samples := f.Int("samples", 1000, "estimate a variational autoencoder's likelihood from `N` importance samples a row; 1000 by default, and 0 leaves it out")
		f.Uint64Var(&ais.Seed, "seed", 1, "seed those chains or samples with `N`; 1 by default")
		return func(ctx context.Context, c *console, _ []string) error {
			if in.in != "" && *split != "" || in.in == "" && len(in.sets) > 0 {
				return usagef("-split goes without -in, and -set with it")
			}
			m, err := loadModel(c, in.run)
			if err != nil {
				return err
			}
			if in.in == "" {
				if m.Model, err = run.ModelFor(in.run, *split, m.Model); err != nil {
					return err
				}
			}
			evaluation, err := startEvaluation(c, f, m, ais, *samples)
			if err != nil {
				return err
			}
			add := func(t *dataset.Table) error { return badInput(evaluation.Add(ctx, t)) }
			if in.in != "" {
				err = in.each(ctx, c, m.Model, add)
			} else {
				err = c.runner().Rows(ctx, in.run, *split, add)
			}
			if err != nil {
				return err
			}
			metrics, err := evaluation.Metrics(ctx)
			if err != nil {
				return badInput(err)
			}
			return c.printJSON(metrics)
		}
	},
}

// startEvaluation includes the likelihood where the model has one, unless the flags leave it out.
func startEvaluation(c *console, f *flag.FlagSet, m tabular.Model, ais rbmgraph.AIS, samples int) (*tabular.Evaluation, error) {
	evaluation := m.NewEvaluation()
	switch variational := m.Model.IsVariational(); {
	case !variational && given(f, "samples"):
		return nil, usagef("-samples is for a variational autoencoder, and the model is none")
	case variational && (given(f, "chains") || given(f, "temperatures") && (ais.Temperatures != 0 || given(f, "samples"))):
		return nil, usagef("-chains and -temperatures are for annealing; a variational autoencoder takes -samples")
	case samples < 0:
		return nil, usagef("-samples is %d; expected 0 or more", samples)
	case samples == 0 && given(f, "seed"):
		return nil, usagef("-samples 0 leaves the likelihood out, so -seed has no use")
	case ais.Chains < 2 || ais.Temperatures < 0:
		return nil, usagef("-chains is %d and -temperatures %d; expected at least 2 and 0", ais.Chains, ais.Temperatures)
	case ais.Temperatures == 0 && given(f, "chains", "seed"):
		return nil, usagef("-temperatures 0 leaves the likelihood out, so -chains and -seed have no use")
	case ais.Temperatures == 0 || samples == 0:
		return evaluation, nil
	case variational:
		ais.Chains = samples
		return evaluation, badInput(evaluation.IncludeLikelihood(ais))
	}
	if err := evaluation.IncludeLikelihood(ais); err != nil && given(f, "chains", "temperatures", "seed") {
		return nil, usagef("there is no likelihood to estimate: %w", err)
	} else if err != nil && m.Model.Head() == models.NoHead {
		c.note("there is no likelihood: " + err.Error())
	}
	return evaluation, nil
}
