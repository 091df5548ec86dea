package command

import (
	"context"
	"flag"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models"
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
		f.Uint64Var(&ais.Seed, "seed", 1, "seed those chains with `N`; 1 by default")
		return func(ctx context.Context, c *console, _ []string) error {
			if in.in != "" && *split != "" || in.in == "" && len(in.sets) > 0 {
				return usagef("-split goes without -in, and -set with it")
			}
			m, err := loadModel(c, in.run)
			if err != nil {
				return err
			}
			evaluation, err := startEvaluation(c, f, m, ais)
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
func startEvaluation(c *console, f *flag.FlagSet, m tabular.Model, ais rbmgraph.AIS) (*tabular.Evaluation, error) {
	evaluation := m.NewEvaluation()
	switch {
	case ais.Chains < 2 || ais.Temperatures < 0:
		return nil, usagef("-chains is %d and -temperatures %d; expected at least 2 and 0", ais.Chains, ais.Temperatures)
	case ais.Temperatures == 0 && given(f, "chains", "seed"):
		return nil, usagef("-temperatures 0 leaves the likelihood out, so -chains and -seed have no use")
	case ais.Temperatures == 0:
		return evaluation, nil
	}
	if err := evaluation.IncludeLikelihood(ais); err != nil && given(f, "chains", "temperatures", "seed") {
		return nil, usagef("there is no likelihood to estimate: %w", err)
	} else if err != nil && m.Model.Head() == models.NoHead {
		c.note("there is no likelihood: " + err.Error())
	}
	return evaluation, nil
}
