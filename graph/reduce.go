package graph

import (
	"fmt"

	"gorgonia.org/tensor"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// Sum returns the sum of all elements as a scalar, accumulated in float64.
func (g *Graph) Sum(x *Node) *Node { return g.total("sum", x, 1) }

// Mean turns the costs of a batch's rows into a scalar: it sums each row and
// averages over the rows, weighting them by [dataset.Weight] where the batch
// has that field. A scalar is returned as it is.
func (g *Graph) Mean(costs *Node) *Node {
	if g.own(costs); costs.IsScalar() {
		return costs
	}
	rows, _ := Dims(costs)
	return g.total("mean", g.Weigh(costs), 1/float64(rows))
}

// Weigh multiplies each row by its [dataset.Weight], where the batch has that field.
func (g *Graph) Weigh(x *Node) *Node {
	if !g.Has(dataset.Weight) {
		return x
	}
	g.Expect(g.Input(dataset.Weight), checkWeight)
	return g.ScaleRows(x, g.Input(dataset.Weight))
}

func checkWeight(row []float32) error {
	if row[0] < 0 {
		return fmt.Errorf("the weight is %g; expected 0 or more", row[0])
	}
	return nil
}

func (g *Graph) total(name string, x *Node, factor float64) *Node {
	return g.Apply(Op{
		Name: name, shape: tensor.Shape{},
		reduce: func(in []Matrix) float64 { return factor * kernel.Sum(in[0].Data) },
		Gradients: []Gradient{func(_, grad *Node) *Node {
			rows, cols := Dims(x)
			return g.Apply(Op{Name: "spread", Rows: rows, Cols: cols, Run: func(out Matrix, in []Matrix, _ Draws) {
				fill(out.Data, float32(factor*float64(in[0].Data[0])))
			}}, grad)
		}},
	}, x)
}
