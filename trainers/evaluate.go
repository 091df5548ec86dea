package trainers

import (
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
func checkData(program *graph.Program, source dataset.Source) error {
	return dataset.Scan(source, program.Inputs(), 0, func(first int, b dataset.Batch) error {
		return program.Check(b, first)
	})
}
