package graph

import (
	"math"
	"slices"

	"gorgonia.org/tensor"
)

// view is the form of an op whose result is a run of its input's storage. That
// is safe because no op of a compiled program writes to an input.
type view struct{ offset int }

// StopGradient returns x as a constant: nothing is trained through it.
func (g *Graph) StopGradient(x *Node) *Node { return g.call("Identity", x) }

// Part returns the rows x cols matrix that starts at an offset in x, without
// copying. No gradient passes through it.
func (g *Graph) Part(name string, x *Node, offset, rows, cols int) *Node {
	op := g.describe(operators["Part"], floats(offset, rows, cols), []*Node{x})
	op.Name = name
	return g.Apply(op, x)
}

// Reshape returns the elements of x, row after row, as a matrix of another size. It copies nothing.
func (g *Graph) Reshape(x *Node, rows, cols int) *Node { return g.reshape(x, tensor.Shape{rows, cols}) }

// reshape returns the elements of x in another shape.
func (g *Graph) reshape(x *Node, shape tensor.Shape) *Node {
	if g.own(x); slices.Equal(x.Shape(), shape) {
		return x
	}
	return g.callWith("Reshape", floats(shape...), x)
}

func init() {
	whole := func(call) any { return view{} }
	register(&operator{
		name: "Identity", label: labelled("stop gradient"), arity: 1, form: whole,
		export: func(e exporter) string { return e.input(0) },
	}, &operator{
		name: "Reshape", arity: 1, example: []float64{6, 2}, sized: true, form: whole,
		shape: func(c call) tensor.Shape {
			shape := c.asShape()
			if size(shape) != size(c.in[0].Shape()) {
				c.failf("cannot reshape %v to %v", c.in[0].Shape(), shape)
			}
			return shape
		},
		gradients: []gradient{func(c call, _, grad *Node) *Node { return c.reshape(grad, c.in[0].Shape()) }},
		export:    func(e exporter) string { return e.op("Reshape", e.input(0), e.shape()) },
	}, &operator{
		name: "Part", arity: 1, example: []float64{1, 2, 3},
		shape: func(c call) tensor.Shape {
			a := c.wholes()
			if end, all := a[0]+a[1]*a[2], size(c.in[0].Shape()); end > all {
				c.failf("a part needs the elements %d to %d, but there are %d", a[0], end, all)
			}
			return a[1:]
		},
		form: func(c call) any { return view{int(c.attributes[0])} },
		export: func(e exporter) string {
			rest := e.op("Slice", e.op("Reshape", e.input(0), e.Integers(-1)), e.whole(e.amount(0)), e.Integers(math.MaxInt32))
			return e.op("Reshape", e.op("Slice", rest, e.Integers(0), e.op("ReduceProd", e.shape())), e.shape())
		},
	})
}
