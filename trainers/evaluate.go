package trainers

import (
	"context"
	"errors"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// scanRows is the size of the batches of a pass that trains nothing: large enough
// for fast products, and small enough for very wide rows.
func scanRows(source dataset.Source) int {
	widest := 1
	for _, width := range source.Widths() {
		widest = max(widest, width)
	}
	return min(max(1<<22/widest, 16), 500)
}

// Evaluate averages a program's metrics over all rows of a source.
func Evaluate(ctx context.Context, program *graph.Program, source dataset.Source) (map[string]float64, error) {
	if source.Len() == 0 {
		return nil, errors.New("there are no rows to evaluate")
	}
	metrics := map[string]float64{}
	err := dataset.Scan(source, program.Inputs(), scanRows(source), func(first int, b dataset.Batch) error {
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
	return dataset.Scan(source, program.Inputs(), scanRows(source), func(first int, b dataset.Batch) error {
		return program.Check(b, first)
	})
}
