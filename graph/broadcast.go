package graph

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// broadcast is the form of an op that repeats its input. It is never stored where
// an elementwise op reads it.
type broadcast struct{}

// Broadcast repeats a scalar, a row or a column until it is rows x cols.
func (g *Graph) Broadcast(x *Node, rows, cols int) *Node {
	return g.expand(x, tensor.Shape{rows, cols})
}

// Repeat returns a matrix whose every row is the given one.
func (g *Graph) Repeat(row *Node, rows int) *Node {
	g.needRow("a repeated row", row, g.width(row))
	return g.Broadcast(row, rows, g.width(row))
}

// ScaleRows multiplies each row of x by its element of the column factors.
func (g *Graph) ScaleRows(x, factors *Node) *Node {
	rows, cols := g.dims(x)
	g.needColumn("scaling", factors, rows)
	return g.Mul(g.reshape(x, tensor.Shape{rows, cols}), g.reshape(factors, tensor.Shape{rows, 1}))
}

func (g *Graph) expand(x *Node, shape tensor.Shape) *Node {
	return g.callWith("Expand", floats(shape...), x)
}

// together broadcasts the operands of an elementwise op to the shape of the largest.
func (g *Graph) together(operands ...*Node) []*Node {
	for _, n := range operands {
		g.own(n)
	}
	shape := slices.MaxFunc(operands, func(a, b *Node) int {
		return slices.Compare([]int{size(a.Shape()), len(a.Shape())}, []int{size(b.Shape()), len(b.Shape())})
	}).Shape()
	for i, n := range operands {
		if slices.Equal(n.Shape(), shape) {
			continue
		}
		// A stock op's vector might be meant as a row or as a column.
		if !n.IsScalar() && (n.Dims() != 2 || len(shape) != 2) || !fits(n.Shape(), shape) {
			g.failf("an elementwise op needs equal shapes, or a scalar, a row or a column beside a matrix, but got %v and %v", shape, n.Shape())
		}
		operands[i] = g.expand(n, shape)
	}
	return operands
}

func fits(small, large tensor.Shape) bool {
	r, c := matrixDims(small)
	rows, cols := matrixDims(large)
	return (r == 1 || r == rows) && (c == 1 || c == cols)
}

func init() {
	register(&operator{
		name: "Expand", label: labelled("broadcast"), arity: 1, example: []float64{3, 4}, sized: true,
		shape: func(c call) tensor.Shape {
			shape := c.asShape()
			if !fits(c.in[0].Shape(), shape) {
				c.failf("cannot broadcast the shape %v to %v", c.in[0].Shape(), shape)
			}
			return shape
		},
		form: func(call) any { return broadcast{} },
		gradients: []gradient{func(c call, out, grad *Node) *Node {
			rows, cols := Dims(out)
			switch r, k := Dims(c.in[0]); {
			case c.in[0].IsScalar():
			case r == rows && k == cols:
				return grad
			case k == cols:
				return c.SumRows(grad)
			case r == rows:
				return c.SumColumns(grad)
			}
			return c.Sum(grad)
		}},
		export: func(e exporter) string { return e.op("Expand", e.input(0), e.shape()) },
	})
}

// spread fills dst with the elements from first on of x, broadcast to rows of cols.
func spread(dst []float32, x Matrix, first, cols int) {
	switch {
	case len(x.Data) == 1:
		kernel.Fill(dst, x.Data[0])
	case x.Cols == cols:
		done := copy(dst, x.Data[first%len(x.Data):])
		done += copy(dst[done:], x.Data[:first%len(x.Data)])
		for done < len(dst) {
			done += copy(dst[done:], dst[:done])
		}
	default:
		for row, left := first/cols, cols-first%cols; len(dst) > 0; row, left = row+1, cols {
			left = min(left, len(dst))
			kernel.Fill(dst[:left], x.Data[row])
			dst = dst[left:]
		}
	}
}
