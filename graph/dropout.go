package graph

import (
	"fmt"

	"github.com/strata/strata/internal/kernel"
)

// Dropout sets each element to zero with the given probability and scales the
// others up to keep the mean (Srivastava et al. 2014). It acts only in training.
func (g *Graph) Dropout(x *Node, probability float64) *Node {
	if !(probability >= 0 && probability < 1) {
		g.failf("the probability of dropout is %g; expected at least 0 and less than 1", probability)
	}
	if probability == 0 || !g.trains {
		return x
	}
	keep := make([]float32, g.width(x))
	fill(keep, float32(1-probability))
	rows, cols := Dims(x)
	return g.Mul(x, g.Apply(Op{
		Name: fmt.Sprintf("dropout mask %.3g", probability), Rows: rows, Cols: cols,
		Run: func(out Matrix, _ []Matrix, draws Draws) {
			kernel.ParallelRows(out, func(i int) {
				mask := out.Row(i)
				draws.Row(i).Uniform(mask)
				kernel.Below(mask, mask, keep)
				kernel.Scale(mask, 1/keep[0], mask)
			})
		},
	}, x))
}
