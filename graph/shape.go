package graph

import (
	"slices"

	"gorgonia.org/tensor"
)

// Dims returns the size of a node as a matrix. A scalar is 1 x 1, and a vector a column.
func Dims(n *Node) (rows, cols int) { return matrixDims(n.Shape()) }

func matrixDims(shape tensor.Shape) (rows, cols int) {
	if len(shape) == 0 {
		return 1, 1
	}
	return shape[0], size(shape) / shape[0]
}

func (g *Graph) own(n *Node) {
	if n == nil || n.Graph() != g.expr {
		g.failf("a node is nil or belongs to another graph; build every node inside the definition")
	}
}

func (g *Graph) needScalar(what string, n *Node) {
	if g.own(n); !n.IsScalar() {
		g.failf("%s must be a scalar, but has the shape %v; average it with Mean", what, n.Shape())
	}
}

func (g *Graph) sameShape(what string, a, b *Node) {
	g.own(a)
	g.own(b)
	if !slices.Equal(a.Shape(), b.Shape()) {
		g.failf("%s needs equal shapes, but got %v and %v", what, a.Shape(), b.Shape())
	}
}

func matrixShape(shape tensor.Shape) tensor.Shape {
	rows, cols := matrixDims(shape)
	return tensor.Shape{rows, cols}
}

func size(shape tensor.Shape) int {
	elements := 1
	for _, n := range shape {
		elements *= n
	}
	return elements
}

func (g *Graph) dims(n *Node) (rows, cols int) {
	g.own(n)
	return Dims(n)
}

func (g *Graph) width(n *Node) int {
	_, cols := g.dims(n)
	return cols
}

func (g *Graph) needRow(what string, n *Node, want int) {
	if rows, cols := g.dims(n); rows != 1 || cols != want {
		g.failf("%s must be 1 x %d, but is %d x %d", what, want, rows, cols)
	}
}

func (g *Graph) needColumn(what string, factors *Node, want int) {
	if rows, cols := g.dims(factors); rows != want || cols != 1 {
		g.failf("%s %d rows needs %d x 1 factors, but got %d x %d", what, want, want, rows, cols)
	}
}
