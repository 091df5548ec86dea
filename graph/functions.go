package graph

import (
	"fmt"
	"math"

	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// Exp returns the exponential of every element.
func (g *Graph) Exp(x *Node) *Node { return g.call("Exp", x) }

// Log returns the natural logarithm of every element.
func (g *Graph) Log(x *Node) *Node { return g.call("Log", x) }

// Sqrt returns the square root of every element.
func (g *Graph) Sqrt(x *Node) *Node { return g.call("Sqrt", x) }

// Pow raises every element to a power, which must be whole where x may be negative.
func (g *Graph) Pow(x *Node, power float64) *Node { return g.callWith("Pow", []float64{power}, x) }

// Abs returns the absolute value of every element. Its gradient at 0 is 0.
func (g *Graph) Abs(x *Node) *Node { return g.call("Abs", x) }

// Clip holds every element between low and high. Either may be infinite.
func (g *Graph) Clip(x *Node, low, high float64) *Node {
	return g.callWith("Clip", []float64{max(low, -math.MaxFloat32), min(high, math.MaxFloat32)}, x)
}

// Sin returns the sine of every element, in radians.
func (g *Graph) Sin(x *Node) *Node { return g.call("Sin", x) }

// Cos returns the cosine of every element, in radians.
func (g *Graph) Cos(x *Node) *Node { return g.call("Cos", x) }

func init() {
	register(&operator{
		name: "Exp", arity: 1, each: unary(kernel.Exp),
		gradients: derivative(func(_ call, _, y *Node) *Node { return y }),
	}, &operator{
		name: "Log", arity: 1, each: unary(kernel.Log),
		gradients: []gradient{func(c call, _, grad *Node) *Node { return c.Div(grad, c.in[0]) }},
	}, &operator{
		name: "Sqrt", arity: 1, each: unary(kernel.Sqrt),
		gradients: []gradient{func(c call, out, grad *Node) *Node { return c.Div(grad, c.Scale(out, 2)) }},
	}, &operator{
		name: "Pow", label: func(a []float64) string { return fmt.Sprintf("power %.3g", a[0]) }, arity: 1, example: []float64{3},
		shape: func(c call) tensor.Shape {
			if !kernel.Finite(c.attributes[0]) {
				c.failf("cannot raise to the power %g", c.attributes[0])
			}
			return c.common()
		},
		formula: func(c call) *Node { return c.power(c.in[0], c.attributes[0]) },
		gradients: derivative(func(c call, x, _ *Node) *Node {
			if c.attributes[0] == 0 {
				return c.Constant(0)
			}
			return c.Scale(c.Pow(x, c.attributes[0]-1), c.attributes[0])
		}),
		export: func(e exporter) string { return e.op("Pow", e.input(0), e.attribute(0)) },
	}, &operator{
		name: "Abs", arity: 1, each: unary(kernel.Abs),
		gradients: derivative(func(c call, x, _ *Node) *Node { return c.Sub(c.Less(c.Constant(0), x), c.Less(x, c.Constant(0))) }),
	}, &operator{
		name: "Clip", arity: 1, example: []float64{-0.5, 1},
		shape: func(c call) tensor.Shape {
			if low, high := c.attributes[0], c.attributes[1]; !(low <= high) {
				c.failf("cannot clip to the range from %g to %g", low, high)
			}
			return c.common()
		},
		each: func(out, x, _, _ []float32, a []float64) { kernel.Clip(out, x, float32(a[0]), float32(a[1])) },
		gradients: []gradient{func(c call, out, grad *Node) *Node {
			return c.Where(c.Sub(out, c.in[0]), c.Constant(0), grad)
		}},
		export: func(e exporter) string { return e.op("Min", e.op("Max", e.input(0), e.attribute(0)), e.attribute(1)) },
	}, &operator{
		name: "Sin", arity: 1, each: unary(func(dst, x []float32) { kernel.Map(dst, x, math.Sin) }),
		gradients: derivative(func(c call, x, _ *Node) *Node { return c.Cos(x) }),
	}, &operator{
		name: "Cos", arity: 1, each: unary(func(dst, x []float32) { kernel.Map(dst, x, math.Cos) }),
		gradients: derivative(func(c call, x, _ *Node) *Node { return c.Scale(c.Sin(x), -1) }),
	})
}

// power squares and multiplies where it can, which is exact for negative x too.
func (g *Graph) power(x *Node, p float64) *Node {
	switch {
	case p == 0:
		return g.Where(x, g.Constant(1), g.Constant(1))
	case p < 0:
		return g.Div(g.Constant(1), g.power(x, -p))
	case p == 0.5:
		return g.Sqrt(x)
	case p == 1:
		return x
	case p != math.Trunc(p) || p > 1<<24:
		return g.Exp(g.Scale(g.Log(x), p))
	case math.Mod(p, 2) == 0:
		return g.power(g.Mul(x, x), p/2)
	}
	return g.Mul(x, g.power(x, p-1))
}
