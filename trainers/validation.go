package trainers

import (
	"context"
	"fmt"

	"github.com/strata/strata/dataset"
)

// validation evaluates the rows, if there are any, after each epoch.
func validation(ctx context.Context, l *loop, rows dataset.Source) hook {
	if rows == nil {
		return hook{}
	}
	return hook{afterEpoch: func() (err error) {
		if l.epoch.Validation, err = evaluate(ctx, l.program, rows, l.group); err != nil {
			return fmt.Errorf("validation: %w", err)
		}
		return nil
	}}
}

// measurement calls [Stage.Measure].
func measurement(ctx context.Context, l *loop, data Data) hook {
	if l.stage.Measure == nil {
		return hook{}
	}
	return hook{afterEpoch: func() error { return l.stage.Measure(ctx, data, &l.epoch) }}
}

// bestEpoch records each epoch. With patience, it ends the stage on the best one's weights.
func bestEpoch(l *loop) hook {
	var best []float32
	if l.stage.Schedule.Patience > 0 {
		best = make([]float32, len(l.weights))
		l.Vectors["best"] = best
	}
	return hook{
		afterEpoch: func() error {
			if l.record(l.epoch) {
				copy(best, l.weights)
			}
			return nil
		},
		onEnd: func() error { copy(l.weights, best); return nil },
	}
}
