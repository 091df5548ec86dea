package trainers

import (
	"context"
	"errors"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// metrics sums a program's metrics over the rows of batches.
type metrics struct {
	names   []string
	pending []float64 // the sums since the last flush
	counted bool      // whether the present batch is in those
}

func newMetrics(names []string) *metrics {
	return &metrics{names: names, pending: make([]float64, len(names))}
}

// count adds the present batch, once however often it is evaluated.
func (m *metrics) count(results graph.Results) {
	if m.counted {
		return
	}
	m.counted = true
	for i, name := range m.names {
		m.pending[i] += results.Metric(name) * float64(results.Rows())
	}
}

func (m *metrics) flush(into map[string]float64) {
	for i, name := range m.names {
		into[name] += m.pending[i]
	}
	clear(m.pending)
}

// Evaluate averages a program's metrics over all rows of a source.
func Evaluate(ctx context.Context, program *graph.Program, source dataset.Source) (map[string]float64, error) {
	return evaluate(ctx, program, source, &group{Group: oneProcess{}})
}

// evaluate is [Evaluate], with each process on its share of the rows.
func evaluate(ctx context.Context, program *graph.Program, source dataset.Source, g *group) (map[string]float64, error) {
	if source.Len() == 0 {
		return nil, errors.New("there are no rows to evaluate")
	}
	m, means := newMetrics(program.Metrics()), map[string]float64{}
	err := g.scan(source, program, func(first int, b dataset.Batch) error {
		if err := program.Check(b, first); err != nil {
			return err
		}
		results, err := program.Run(b, graph.Step{FirstRow: first})
		if err != nil {
			return err
		}
		for i, name := range m.names {
			m.pending[i] += results.Metric(name) * float64(results.Rows()) / float64(source.Len())
		}
		return ctx.Err()
	})
	if err == nil {
		err = g.Sum64(m.pending)
	}
	m.flush(means)
	return means, err
}
