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

// elementwise describes an op on one or two inputs of the same shape.
func (g *Graph) elementwise(name string, f func(out, a, b []float32), inputs ...*Node) Op {
	g.sameShape(name, inputs[0], inputs[len(inputs)-1])
	return Op{Name: name, shape: append([]int{}, inputs[0].Shape()...), Run: runElementwise(f)}
}

func runElementwise(f func(out, a, b []float32)) func(Matrix, []Matrix, Draws) {
	return func(out Matrix, in []Matrix, _ Draws) {
		a, b := in[0].Data, in[len(in)-1].Data
		kernel.ParallelValues(len(out.Data), func(i, end int) { f(out.Data[i:end], a[i:end], b[i:end]) })
	}
}

func add(out, a, b []float32) { kernel.AddScaled(out, a, 1, b) }

func passGradient(_, grad *Node) *Node { return grad }

// Add returns a + b.
func (g *Graph) Add(a, b *Node) *Node {
	op := g.elementwise("add", add, a, b)
	op.form = sum{}
	op.Gradients = []Gradient{passGradient, passGradient}
	return g.Apply(op, a, b)
}

// Sub returns a − b.
func (g *Graph) Sub(a, b *Node) *Node { return g.Add(a, g.Scale(b, -1)) }

// Scale returns factor · x.
func (g *Graph) Scale(x *Node, factor float64) *Node {
	alpha := float32(factor)
	op := g.elementwise(fmt.Sprintf("× %.3g", factor), func(out, x, _ []float32) { kernel.Scale(out, alpha, x) }, x)
	op.form = scaling{alpha}
	op.Gradients = []Gradient{func(_, grad *Node) *Node { return g.Scale(grad, factor) }}
	return g.Apply(op, x)
}

// Mul returns the elementwise product of a and b.
func (g *Graph) Mul(a, b *Node) *Node {
	op := g.elementwise("multiply", kernel.Mul, a, b)
	op.Gradients = []Gradient{
		func(_, grad *Node) *Node { return g.Mul(grad, b) },
		func(_, grad *Node) *Node { return g.Mul(grad, a) },
	}
	return g.Apply(op, a, b)
}

// Exp returns the exponential of every element.
func (g *Graph) Exp(x *Node) *Node {
	op := g.elementwise("exp", func(out, x, _ []float32) { kernel.Exp(out, x) }, x)
	op.Gradients = []Gradient{func(out, grad *Node) *Node { return g.Mul(grad, out) }}
	return g.Apply(op, x)
}
