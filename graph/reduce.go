package graph

import (
	"fmt"
	"math"

	"gorgonia.org/tensor"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// Sum returns the sum of all elements as a scalar, accumulated in float64.
func (g *Graph) Sum(x *Node) *Node { return g.callWith("Total", []float64{1}, x) }

// Mean turns the costs of a batch's rows into a scalar: it sums each row and
// averages over the rows, weighting them by [dataset.Weight] where the batch
// has that field. A scalar is returned as it is.
func (g *Graph) Mean(costs *Node) *Node {
	if g.own(costs); costs.IsScalar() {
		return costs
	}
	rows, _ := Dims(costs)
	return g.callWith("Total", []float64{1 / float64(rows)}, g.Weigh(costs))
}

// Weigh multiplies each row by its [dataset.Weight], where the batch has that field.
func (g *Graph) Weigh(x *Node) *Node {
	if !g.Has(dataset.Weight) {
		return x
	}
	g.ExpectWithin(g.Input(dataset.Weight), 0, math.Inf(1), checkWeight)
	return g.ScaleRows(x, g.Input(dataset.Weight))
}

func checkWeight(row []float32) error {
	if row[0] < 0 {
		return fmt.Errorf("the weight is %g; expected 0 or more", row[0])
	}
	return nil
}

// SumColumns returns a column with the sum of each row.
func (g *Graph) SumColumns(x *Node) *Node { return g.call("SumColumns", x) }

// SumRows returns one row that is the sum of all rows.
func (g *Graph) SumRows(x *Node) *Node { return g.call("SumRows", x) }

// total is the form of a sum of all elements, times a factor. The executor keeps it in float64.
type total struct{ factor float64 }

func init() {
	spreadGradient := []gradient{func(c call, _, grad *Node) *Node { return c.expand(grad, c.in[0].Shape()) }}
	sumOver := func(e exporter, axes ...int) string { return e.op("ReduceSum", e.input(0), e.Integers(axes...)) }
	register(&operator{
		name: "Total", label: func(a []float64) string { return map[bool]string{true: "sum", false: "mean"}[a[0] == 1] },
		arity: 1, example: []float64{0.25},
		shape: func(call) tensor.Shape { return tensor.Shape{} },
		form:  func(c call) any { return total{c.attributes[0]} },
		gradients: []gradient{func(c call, _, grad *Node) *Node {
			return c.expand(c.Scale(grad, c.attributes[0]), c.in[0].Shape())
		}},
		export: func(e exporter) string { return e.op("Mul", sumOver(e, 0, 1), e.attribute(0)) },
	}, &operator{
		name: "SumColumns", label: labelled("sum columns"), arity: 1, shape: call.asColumn,
		run:       byRow(func(out, x, _ []float32, _ []float64) { out[0] = float32(kernel.Sum(x)) }),
		gradients: spreadGradient,
		export:    func(e exporter) string { return sumOver(e, 1) },
	}, &operator{
		name: "SumRows", label: labelled("sum rows"), arity: 1,
		shape:     func(c call) tensor.Shape { return tensor.Shape{1, c.width(c.in[0])} },
		run:       func(out Matrix, in []Matrix, _ []float64, _ Draws) { kernel.ColumnSums(out.Data, in[0]) },
		gradients: spreadGradient,
		export:    func(e exporter) string { return sumOver(e, 0) },
	})
}
