package graph

import (
	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// SquaredError returns a column with Σ (a − b)² for each row.
func (g *Graph) SquaredError(a, b *Node) *Node { return g.call("SquaredError", a, b) }

// Residual returns (a − b) with each row multiplied by its element of the column
// factors. The gradients of the usual costs have this form.
func (g *Graph) Residual(a, b, factors *Node) *Node { return g.call("Residual", a, b, factors) }

func init() {
	register(&operator{
		name: "SquaredError", label: labelled("squared error"), arity: 2, shape: call.asColumn,
		run:     byRow(func(out, a, b []float32, _ []float64) { out[0] = float32(kernel.SquaredDistance(a, b)) }),
		formula: func(c call) *Node { return c.SumColumns(c.Pow(c.Sub(c.in[0], c.in[1]), 2)) },
		gradients: []gradient{
			func(c call, _, grad *Node) *Node { return c.Residual(c.in[0], c.in[1], c.Scale(grad, 2)) },
			func(c call, _, grad *Node) *Node { return c.Residual(c.in[1], c.in[0], c.Scale(grad, 2)) },
		},
	}, &operator{
		name: "Residual", arity: 3,
		shape: func(c call) tensor.Shape {
			c.sameShape("a residual", c.in[0], c.in[1])
			rows, cols := Dims(c.in[0])
			c.needColumn("a residual of", c.in[2], rows)
			return tensor.Shape{rows, cols}
		},
		run: func(out Matrix, in []Matrix, _ []float64, _ Draws) {
			kernel.ParallelRows(out, func(i int) {
				kernel.AddScaled(out.Row(i), in[0].Row(i), -1, in[1].Row(i))
				kernel.Scale(out.Row(i), in[2].Data[i], out.Row(i))
			})
		},
		formula: func(c call) *Node { return c.ScaleRows(c.Sub(c.in[0], c.in[1]), c.in[2]) },
		gradients: []gradient{
			func(c call, _, grad *Node) *Node { return c.ScaleRows(grad, c.in[2]) },
			func(c call, _, grad *Node) *Node { return c.ScaleRows(grad, c.Scale(c.in[2], -1)) },
			func(c call, out, grad *Node) *Node {
				return c.SumColumns(c.Mul(grad, c.reshape(c.Sub(c.in[0], c.in[1]), out.Shape())))
			},
		},
	})
}
