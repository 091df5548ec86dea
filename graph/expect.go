package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

type expectation struct {
	traceRange // what a model file keeps of it
	check      func(row []float32) error
}

// Expect states what every row of n must satisfy. Where n is a field of the
// batch, the training loop checks all the data before its first step.
func (g *Graph) Expect(n *Node, check func(row []float32) error) {
	g.ExpectWithin(n, math.Inf(-1), math.Inf(1), check)
}

// ExpectWithin is [Graph.Expect] for a check that also refuses values outside a
// range. A model file cannot hold the check, but keeps the range.
func (g *Graph) ExpectWithin(n *Node, low, high float64, check func(row []float32) error) {
	for field, input := range g.inputs {
		if input == n {
			g.expected = append(g.expected, expectation{traceRange{field, finite32(low), finite32(high)}, check})
		}
	}
}

func finite32(x float64) float32 { return float32(min(max(x, -math.MaxFloat32), math.MaxFloat32)) }

func (r traceRange) bounded() bool { return r.Low > -math.MaxFloat32 || r.High < math.MaxFloat32 }

func (r traceRange) checkRow(row []float32) error {
	j := slices.IndexFunc(row, func(value float32) bool { return value < r.Low || value > r.High })
	switch {
	case j < 0:
		return nil
	case row[j] < r.Low:
		return fmt.Errorf("column %d holds %g, but the network takes nothing below %g", j+1, row[j], r.Low)
	}
	return fmt.Errorf("column %d holds %g, but the network takes nothing above %g", j+1, row[j], r.High)
}

// Check refuses the first row of a batch that is not finite or not as the graph
// expects. The batch starts at the row first of the data.
func (p *Program) Check(batch dataset.Batch, first int) error {
	for _, field := range p.inputs {
		m := batch[field]
		problems := make([]error, m.Rows)
		kernel.ParallelRows(m, func(i int) { problems[i] = p.checkRow(field, m.Row(i)) })
		for i, err := range problems {
			if err != nil {
				return fmt.Errorf("row %d of the %s: %w", first+i+1, field, err)
			}
		}
	}
	return nil
}

func (p *Program) checkRow(field string, row []float32) error {
	if !kernel.Finite(kernel.Sum(row)) {
		for j, value := range row {
			if value-value != 0 {
				return fmt.Errorf("column %d holds %g; fill in or drop missing and infinite values", j+1, value)
			}
		}
	}
	for _, e := range p.expected {
		if e.Field != field {
			continue
		}
		if err := e.check(row); err != nil {
			return err
		}
	}
	return nil
}
