package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Constant returns a fixed scalar or, given several values, a row.
func (g *Graph) Constant(values ...float32) *Node {
	if len(values) == 1 {
		return g.constant(tensor.Shape{}, values)
	}
	return g.ConstantMatrix(Matrix{Rows: 1, Cols: len(values), Data: values})
}

// ConstantMatrix returns a fixed matrix, which a model file holds as a part of its graph.
func (g *Graph) ConstantMatrix(m Matrix) *Node {
	if m.Rows < 1 || m.Cols < 1 || len(m.Data) != m.Rows*m.Cols {
		g.failf("a constant of %d x %d has %d values", m.Rows, m.Cols, len(m.Data))
	}
	return g.constant(tensor.Shape{m.Rows, m.Cols}, m.Data)
}

// constant makes a leaf with a name of its own, since Gorgonia merges constants that only look alike.
func (g *Graph) constant(shape tensor.Shape, values []float32) *Node {
	n := gorgonia.NewUniqueNode(gorgonia.In(g.expr), gorgonia.WithType(typeOf(shape)), gorgonia.WithShape(shape...),
		gorgonia.WithName(fmt.Sprint("constant#", len(g.constants))))
	g.constants[n] = valueOf(shape, slices.Clone(values))
	return n
}

func valueOf(shape tensor.Shape, data []float32) gorgonia.Value {
	if len(shape) == 0 {
		return (*gorgonia.F32)(&data[0])
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))
}
