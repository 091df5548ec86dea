package graph

import (
	"fmt"

	"github.com/strata/strata/internal/kernel"
)

// The forms of the ops that the compiler folds into products.
type (
	sum     struct{}
	scaling struct{ factor float32 }
)

// Add returns a + b. Here and in [Graph.Sub], [Graph.Mul], [Graph.Div], [Graph.Less] and
// [Graph.Where], a scalar, a row or a column is broadcast to the size of the largest operand.
func (g *Graph) Add(a, b *Node) *Node { return g.call("Add", g.together(a, b)...) }

// Sub returns a − b.
func (g *Graph) Sub(a, b *Node) *Node { return g.Add(a, g.Scale(b, -1)) }

// Mul returns the elementwise product of a and b.
func (g *Graph) Mul(a, b *Node) *Node { return g.call("Mul", g.together(a, b)...) }

// Div returns the elementwise quotient of a and b.
func (g *Graph) Div(a, b *Node) *Node { return g.call("Div", g.together(a, b)...) }

// Scale returns factor · x.
func (g *Graph) Scale(x *Node, factor float64) *Node {
	return g.callWith("Scale", []float64{factor}, x)
}

// Shift returns x + amount.
func (g *Graph) Shift(x *Node, amount float64) *Node {
	return g.callWith("Shift", []float64{amount}, x)
}

// Less returns 1 where a < b, and 0 elsewhere.
func (g *Graph) Less(a, b *Node) *Node { return g.call("Less", g.together(a, b)...) }

// Where returns a where mask is not 0, and b elsewhere.
func (g *Graph) Where(mask, a, b *Node) *Node { return g.call("Where", g.together(mask, a, b)...) }

func passGradient(_ call, _, grad *Node) *Node { return grad }

func init() {
	register(&operator{
		name: "Add", sign: "+", arity: 2,
		each:      func(out, x, y, _ []float32, _ []float64) { kernel.AddScaled(out, x, 1, y) },
		form:      func(call) any { return sum{} },
		gradients: []gradient{passGradient, passGradient},
	}, &operator{
		name: "Mul", label: labelled("multiply"), sign: "×", arity: 2, each: paired(kernel.Mul),
		gradients: []gradient{
			func(c call, _, grad *Node) *Node { return c.Mul(grad, c.in[1]) },
			func(c call, _, grad *Node) *Node { return c.Mul(grad, c.in[0]) },
		},
	}, &operator{
		name: "Div", label: labelled("divide"), sign: "/", arity: 2, each: paired(kernel.Div),
		gradients: []gradient{
			func(c call, _, grad *Node) *Node { return c.Div(grad, c.in[1]) },
			func(c call, out, grad *Node) *Node { return c.Scale(c.Div(c.Mul(grad, out), c.in[1]), -1) },
		},
	}, &operator{
		name: "Scale", label: func(a []float64) string { return fmt.Sprintf("× %.3g", a[0]) }, arity: 1, example: []float64{-1.5},
		each:      func(out, x, _, _ []float32, a []float64) { kernel.Scale(out, float32(a[0]), x) },
		form:      func(c call) any { return scaling{float32(c.attributes[0])} },
		gradients: []gradient{func(c call, _, grad *Node) *Node { return c.Scale(grad, c.attributes[0]) }},
		export:    func(e exporter) string { return e.op("Mul", e.input(0), e.attribute(0)) },
	}, &operator{
		name: "Shift", label: func(a []float64) string { return fmt.Sprintf("%+.3g", a[0]) }, arity: 1, example: []float64{0.5},
		each:      func(out, x, _, _ []float32, a []float64) { kernel.Affine(out, 1, x, float32(a[0])) },
		gradients: []gradient{passGradient},
		export:    func(e exporter) string { return e.op("Add", e.input(0), e.attribute(0)) },
	}, &operator{
		name: "Less", arity: 2, each: paired(kernel.Below),
		export: func(e exporter) string { return e.cast(e.op("Less", e.input(0), e.input(1)), onnxFloat) },
	}, &operator{
		name: "Where", arity: 3,
		each: func(out, mask, x, y []float32, _ []float64) { kernel.Where(out, mask, x, y) },
		gradients: []gradient{
			nil,
			func(c call, _, grad *Node) *Node { return c.Where(c.in[0], grad, c.Constant(0)) },
			func(c call, _, grad *Node) *Node { return c.Where(c.in[0], c.Constant(0), grad) },
		},
		export: func(e exporter) string { return e.op("Where", e.cast(e.input(0), onnxBool), e.input(1), e.input(2)) },
	})
}
