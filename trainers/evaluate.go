package trainers

import (
	"cmp"
	"context"
	"errors"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// Evaluate averages a program's metrics over all rows of a source.
func Evaluate(ctx context.Context, program *graph.Program, source dataset.Source) (map[string]float64, error) {
	if source.Len() == 0 {
		return nil, errors.New("there are no rows to evaluate")
	}
	metrics := map[string]float64{}
	err := dataset.Scan(source, program.Inputs(), 0, func(first int, b dataset.Batch) error {
		if err := program.Check(b, first); err != nil {
			return err
		}
		results, err := program.Run(b, graph.Step{FirstRow: first})
		if err != nil {
			return err
		}
		for _, name := range program.Metrics() {
			metrics[name] += results.Metric(name) * float64(results.Rows()) / float64(source.Len())
		}
		return ctx.Err()
	})
	return metrics, err
}

// checkData refuses rows that are not finite, or not as the program expects.
// An interruption ends the check, and the loop then saves as always.
func (l *loop) checkData(ctx context.Context, source dataset.Source) error {
	err := l.scanShare(source, func(first int, b dataset.Batch) error {
		return cmp.Or(l.program.Check(b, first), ctx.Err())
	})
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}
