package graph

import (
	"math"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// twins build what a stock op computes from the table's ops, in any shape of the
// right size. One returns nil for a use that it does not cover.
var twins map[string]func(s stock) *Node

func init() {
	twins = map[string]func(s stock) *Node{
		"abs": ofOne((*Graph).Abs), "sin": ofOne((*Graph).Sin), "cos": ofOne((*Graph).Cos), "exp": ofOne((*Graph).Exp),
		"ln": stock.log, "sqrt": ofOne((*Graph).Sqrt), "tanh": ofOne((*Graph).Tanh), "softplus": ofOne((*Graph).Softplus),
		"square": power(2), "cube": power(3), "inv": power(-1), "invSqrt": power(-0.5),
		"neg":     ofOne(func(g *Graph, x *Node) *Node { return g.Scale(x, -1) }),
		"log2":    ofOne(func(g *Graph, x *Node) *Node { return g.Scale(g.Log(x), math.Log2E) }),
		"sigmoid": ofOne(func(g *Graph, x *Node) *Node { return g.Activate(Sigmoid, x) }),
		"sign":    ofOne(func(g *Graph, x *Node) *Node { return g.Sub(g.Less(g.Constant(0), x), g.Less(x, g.Constant(0))) }),
		// These two forms stay precise near 0.
		"expm1": ofOne(func(g *Graph, x *Node) *Node { return g.Mul(g.Tanh(g.Scale(x, 0.5)), g.Shift(g.Exp(x), 1)) }),
		"log1p": ofOne(func(g *Graph, x *Node) *Node {
			u := g.Shift(x, 1)
			return g.Add(g.Log(u), g.StopGradient(g.Div(g.Sub(x, g.Shift(u, -1)), g.Clip(u, 1e-30, math.MaxFloat32))))
		}),

		"+": ofTwo((*Graph).Add), "-": ofTwo((*Graph).Sub), "⊙": ofTwo((*Graph).Mul), "÷": ofTwo((*Graph).Div),
		"<":          ofTwo((*Graph).Less),
		">":          ofTwo(func(g *Graph, a, b *Node) *Node { return g.Less(b, a) }),
		"<=":         ofTwo(func(g *Graph, a, b *Node) *Node { return g.not(g.Less(b, a)) }),
		">=":         ofTwo(func(g *Graph, a, b *Node) *Node { return g.not(g.Less(a, b)) }),
		"!=":         ofTwo(func(g *Graph, a, b *Node) *Node { return g.Add(g.Less(a, b), g.Less(b, a)) }),
		"==":         ofTwo(func(g *Graph, a, b *Node) *Node { return g.not(g.Add(g.Less(a, b), g.Less(b, a))) }),
		"minBetween": ofTwo(func(g *Graph, a, b *Node) *Node { return g.Where(g.Less(b, a), b, a) }),
		"maxBetween": ofTwo(func(g *Graph, a, b *Node) *Node { return g.Where(g.Less(a, b), b, a) }),
		"^":          stock.power,

		"reshapeOp": func(s stock) *Node { return s.in[0] },
		// As an attribute, a size follows the batch's rows in a model file.
		"sizeOp":      func(s stock) *Node { return s.Scale(s.Constant(1), float64(s.sizeAlong(s.integer("axis")))) },
		"linAlgBinOp": stock.product, "transposeOp": stock.transpose, "sliceOp": stock.slice, "concatOp": stock.concat,
		"repeatOp": stock.repeat, "softmaxOp": stock.softmax, "sumOp": reduction((*Graph).SumColumns),
		"maxOp": reduction(func(g *Graph, x *Node) *Node { return g.SumColumns(g.Where(g.Largest(x), x, g.Constant(0))) }),
		"globalAveragePoolOp": func(s stock) *Node {
			planes, pixels := size(s.shape()), size(s.in[0].Shape())/size(s.shape())
			return s.Scale(s.SumColumns(s.reshape(s.in[0], tensor.Shape{planes, pixels})), 1/float64(pixels))
		},
	}
}

func (g *Graph) not(x *Node) *Node { return g.Shift(g.Scale(x, -1), 1) }

func ofOne(f func(g *Graph, x *Node) *Node) func(stock) *Node {
	return func(s stock) *Node { return f(s.Graph, s.in[0]) }
}

func power(p float64) func(stock) *Node { return func(s stock) *Node { return s.Pow(s.in[0], p) } }

// ofTwo gives f scalars, or operands in the result's shape: Gorgonia takes a vector, a row and a column as alike.
func ofTwo(f func(g *Graph, a, b *Node) *Node) func(stock) *Node {
	return func(s stock) *Node {
		var in [2]*Node
		for i, x := range s.in {
			if in[i] = x; size(x.Shape()) == 1 {
				in[i] = s.reshape(x, tensor.Shape{})
			} else {
				in[i] = s.reshape(x, s.shape())
			}
		}
		return f(s.Graph, in[0], in[1])
	}
}

func (s stock) log() *Node {
	if x := s.lessOne[s.in[0]]; x != nil {
		return s.admit(s.Check(gorgonia.Log1p(x)))
	}
	return s.Log(s.in[0])
}

func (s stock) power() *Node {
	if exponent := s.constants[s.in[1]]; exponent != nil && s.in[1].IsScalar() {
		return s.Pow(s.in[0], float64(exponent.Data().(float32)))
	}
	return nil
}

func (s stock) product() *Node {
	a, b, transA, transB := s.in[0], s.in[1], s.field("transA").Bool(), s.field("transB").Bool()
	column := func(x *Node) *Node { return s.reshape(x, tensor.Shape{size(x.Shape()), 1}) }
	const matrices, matrixAndVector, dot, outer = 0, 1, 2, 3
	switch s.field("āBinaryOperator").Uint() {
	case matrices:
		return s.multiply(a, b, nil, transA, transB)
	case matrixAndVector:
		return s.multiply(a, column(b), nil, transA, false)
	case dot:
		return s.Outer(column(a), column(b))
	case outer:
		return s.AffineTransposed(column(a), column(b), nil)
	}
	return nil
}

func (s stock) sizeAlong(axis int) int {
	if shape := s.in[0].Shape(); axis < len(shape) {
		return shape[axis]
	}
	return 1
}

// around returns the number of elements that the axes before and after one span.
func (s stock) around(axis int) (before, after int) {
	shape := s.in[0].Shape()
	if axis < 0 || axis > len(shape) {
		s.failf("Gorgonia's %v has no axis %d in the shape %v", s.node.Op(), axis, shape)
	}
	return size(shape[:axis]), size(shape[min(axis+1, len(shape)):])
}

// along applies f to a matrix with a row for each line of x along an axis, and puts the axis back.
func (g *Graph) along(x *Node, before, after int, f func(lines *Node) *Node) *Node {
	length := size(x.Shape()) / before / after
	if after == 1 {
		return f(g.reshape(x, tensor.Shape{before, length}))
	}
	y := f(g.transposeBlocks(x, before, length, after))
	if g.width(y) == 1 {
		return y
	}
	return g.transposeBlocks(y, before, after, g.width(y))
}

func reduction(ofRows func(g *Graph, x *Node) *Node) func(stock) *Node {
	return func(s stock) *Node {
		x, left := s.in[0], slices.Clone(s.in[0].Shape())
		for _, axis := range slices.Backward(slices.Sorted(slices.Values(s.integers("along")))) {
			before, _ := s.around(axis)
			x = s.along(x, before, size(left[axis+1:]), func(lines *Node) *Node { return ofRows(s.Graph, lines) })
			left[axis] = 1
		}
		return x
	}
}

func (s stock) softmax() *Node {
	dims := max(s.in[0].Dims(), 1)
	before, after := s.around((s.integer("axis") + dims) % dims)
	return s.along(s.in[0], before, after, func(a *Node) *Node {
		if s.field("isLog").Bool() {
			return s.Sub(a, s.LogSumExp(a))
		}
		return s.Softmax(a)
	})
}

// transpose leaves the first axes that are in order, and moves each of the others in turn to the end.
func (s stock) transpose() *Node {
	x, shape := s.in[0], s.in[0].Shape()
	pattern := s.integers("pattern")
	order, kept := slices.Sorted(slices.Values(pattern)), 1
	for kept < len(pattern) && pattern[kept] > pattern[kept-1] {
		kept++
	}
	for _, axis := range pattern[kept:] {
		at, before := slices.Index(order, axis), 1
		for _, earlier := range order[:at] {
			before *= shape[earlier]
		}
		x = s.transposeBlocks(x, before, shape[axis], size(shape)/before/shape[axis])
		order = append(slices.Delete(order, at, at+1), axis)
	}
	return x
}

// blocks returns x as a matrix whose rows start at an axis.
func (s stock) blocks(x *Node, axis int) *Node {
	before, _ := s.around(axis)
	return s.reshape(x, tensor.Shape{before, size(x.Shape()) / before})
}

func (s stock) slice() *Node {
	if s.field("Slice").IsNil() {
		return s.in[0]
	}
	span, axis := s.node.Op().(tensor.Slice), s.integer("along")
	if span.Step() > 1 {
		return nil
	}
	_, after := s.around(axis)
	return s.Columns(s.blocks(s.in[0], axis), span.Start()*after, min(span.End(), s.sizeAlong(axis))*after)
}

func (s stock) concat() *Node {
	joined := s.blocks(s.in[0], s.integer("axis"))
	for _, x := range s.in[1:] {
		joined = s.Concat(joined, s.blocks(x, s.integer("axis")))
	}
	return joined
}

// repeat repeats each position of an axis, which is how Gorgonia broadcasts.
func (s stock) repeat() *Node {
	x := s.in[0]
	_, after := s.around(s.integer("along"))
	times, runs := size(s.shape())/size(x.Shape()), size(x.Shape())/after
	if runs == 1 {
		return s.Repeat(s.reshape(x, tensor.Shape{1, after}), times)
	}
	return s.along(x, runs, after, func(column *Node) *Node { return s.Broadcast(column, runs*after, times) })
}
