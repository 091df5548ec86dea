package trainers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

func (t *Trainer) newLoop(data Data, stage Stage) (*loop, error) {
	program, err := stage.compileToTrain(data) // again, since an earlier stage's After may have frozen layers
	if err != nil {
		return nil, err
	}
	names, batches := program.Metrics(), newBatches(data.Train, stage.Schedule.Batch)
	result := Result{Stage: stage.Name, Cost: names[0], Monitor: cmp.Or(stage.Schedule.Monitor, names[len(names)-1])}
	return &loop{
		Progress: Progress{Result: result, Sums: map[string]float64{}, Vectors: map[string][]float32{}},
		stage:    stage, program: program, noise: graph.Noise(t.Seed).Named(stage.Name), precision: t.Precision,
		batches: batches, metrics: newMetrics(names), group: t.newGroup(batches.perEpoch, stage.Schedule.Steps),
	}, nil
}

// train checks the data, sets up the optimiser, and runs the loop from its first step or from a checkpoint.
// An interruption cuts the check and the caching short, and the loop then saves as always.
func (t *Trainer) train(ctx context.Context, l *loop, data Data, earlier *Progress) error {
	if err := checkRows(ctx, l.program, data.Train, l.group); err != nil {
		return err
	}
	if data.Validation != nil {
		if err := checkRows(ctx, l.program, data.Validation, l.group); err != nil {
			return fmt.Errorf("validation: %w", err)
		}
	}
	if l.stage.Before != nil && earlier == nil {
		if err := l.stage.Before(data.Train); err != nil {
			return err
		}
	}
	cached, program, err := t.cacheInput(ctx, l.stage, l.program, data)
	switch {
	case err == nil:
		l.program = program
	case ctx.Err() != nil:
		cached = data
	default:
		return err
	}
	l.batches.use(cached.Train, l.program.Inputs())
	problem := l.group.sumOverShares(newProblem(l), l.batches)
	if l.stepper, err = startOptimizer(l.stage.Schedule.Optimizer, problem, l.program); err != nil {
		return err
	}
	if l.weights = problem.X; earlier == nil {
		l.program.Constrain()
	}
	return l.run(ctx, t.hooks(ctx, l, data, cached, earlier))
}

// checkRows refuses rows that are not finite, or not as the program expects.
func checkRows(ctx context.Context, program *graph.Program, source dataset.Source, g *group) error {
	err := g.scan(source, program, func(first int, b dataset.Batch) error {
		return cmp.Or(program.Check(b, first), ctx.Err())
	})
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}
