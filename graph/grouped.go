package graph

import (
	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// Grouped cuts the columns of x and the rows of w into so many groups, and puts each
// group's product side by side. So it is one layer of several networks at once.
func (g *Graph) Grouped(x, w *Node, groups int) *Node {
	return g.callWith("GroupedMatMul", floats(groups), x, w)
}

// Interleave takes each row of x as so many groups, each of so many equal parts, and
// reorders it: the first part of every group, then the second, and so on.
func (g *Graph) Interleave(x *Node, groups, parts int) *Node {
	return g.callWith("Interleave", floats(groups, parts), x)
}

// groupedProduct describes the op whose blocks are op(A)·op(B). A's groups stand side by
// side. So do the result's, and B's are stacked, unless A is transposed, which swaps the two.
func groupedProduct(name, label string, transA, transB bool, gradients ...gradient) *operator {
	cutB, cutOut := kernel.Stacked, kernel.SideBySide
	if transA {
		cutB, cutOut = cutOut, cutB
	}
	return &operator{
		name: name, label: labelled(label), arity: 2, example: []float64{2}, gradients: gradients,
		shape: func(c call) tensor.Shape {
			groups := c.wholes()[0]
			aRows, aCols := Dims(c.in[0])
			bRows, bCols := Dims(c.in[1])
			switch {
			case groups < 1 || aCols%groups != 0:
			case transA && aRows == bRows && bCols%groups == 0:
				return tensor.Shape{aCols, bCols / groups}
			case transB && bRows%groups == 0 && aCols == groups*bCols:
				return tensor.Shape{aRows, bRows}
			case !transA && !transB && aCols == bRows:
				return tensor.Shape{aRows, groups * bCols}
			}
			c.failf("cannot multiply %d x %d by %d x %d in %d groups", aRows, aCols, bRows, bCols, groups)
			return nil
		},
		run: func(out Matrix, in []Matrix, attributes []float64, _ Draws) {
			groups := int(attributes[0])
			kernel.MultiplyBlocks(cutOut(out, groups), kernel.SideBySide(in[0], groups), cutB(in[1], groups), groups, transA, transB)
		},
		export: func(e exporter) string {
			// Each operand becomes a stack of matrices. A size of 0 keeps the rows.
			groups := int(e.fixed(0))
			a, b := e.op("Reshape", e.withSpareRow(e.input(0)), e.Integers(0, groups, -1)), e.input(1)
			if transA {
				b = e.permute(e.op("Reshape", e.withSpareRow(b), e.Integers(0, groups, -1)), 1, 0, 2)
				return e.op("Reshape", e.op("MatMul", e.permute(a, 1, 2, 0), b), e.shape())
			}
			if b = e.op("Reshape", e.op("Unsqueeze", b, e.Integers(0)), e.Integers(groups, -1, 0)); transB {
				b = e.permute(b, 0, 2, 1)
			}
			return e.withoutSpareRow(e.permute(e.op("MatMul", e.permute(a, 1, 0, 2), b), 1, 0, 2))
		},
	}
}

// withSpareRow adds a row of zeros. With no rows, ONNX Runtime cannot infer a size, and crashes in a product of stacks.
func (e exporter) withSpareRow(x string) string { return e.op("Pad", x, e.Integers(0, 0, 1, 0)) }

// withoutSpareRow drops that row, and makes a matrix of the others.
func (e exporter) withoutSpareRow(x string) string {
	return e.op("Slice", e.op("Reshape", x, e.Integers(0, -1)), e.Integers(0), e.Integers(-1), e.Integers(0))
}

func (e exporter) permute(x string, axes ...int) string {
	return e.Op("Transpose", map[string]any{"perm": axes}, x)
}

func init() {
	register(
		groupedProduct("GroupedMatMul", "grouped A·B", false, false,
			func(c call, _, grad *Node) *Node { return c.callWith("GroupedMatMulNT", c.attributes, grad, c.in[1]) },
			func(c call, _, grad *Node) *Node { return c.callWith("GroupedMatMulTN", c.attributes, c.in[0], grad) }),
		groupedProduct("GroupedMatMulNT", "grouped A·Bᵀ", false, true),
		groupedProduct("GroupedMatMulTN", "grouped Aᵀ·B", true, false),
		&operator{
			name: "Interleave", arity: 1, example: []float64{2, 2},
			shape: func(c call) tensor.Shape {
				if a := c.wholes(); a[0]*a[1] == 0 || c.width(c.in[0])%(a[0]*a[1]) != 0 {
					c.failf("cannot cut %d columns into %d groups of %d parts", c.width(c.in[0]), a[0], a[1])
				}
				return c.asMatrix()
			},
			run: byRow(func(out, x, _ []float32, a []float64) {
				groups, parts := int(a[0]), int(a[1])
				size := len(x) / (groups * parts)
				for group := range groups {
					for at := group * size; at < len(out); at += groups * size {
						x = x[copy(out[at:at+size], x):]
					}
				}
			}),
			gradients: []gradient{func(c call, _, grad *Node) *Node {
				return c.Interleave(grad, int(c.attributes[1]), int(c.attributes[0]))
			}},
			export: func(e exporter) string {
				cut := e.op("Reshape", e.withSpareRow(e.input(0)), e.Integers(0, int(e.fixed(0)), int(e.fixed(1)), -1))
				return e.withoutSpareRow(e.permute(cut, 0, 2, 1, 3))
			},
		})
}
