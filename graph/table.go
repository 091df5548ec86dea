package graph

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// operator is an entry in the table of built-in ops. Differentiation, fusion, the
// model file, ONNX, the pictures and their tests all work from these entries.
// Model files hold the name and the attributes, so neither may change its meaning.
type operator struct {
	// name is ONNX's, where it has that op.
	name string
	// label names the op in pictures and errors. Nil means the name in lower case.
	label func(attributes []float64) string
	// sign stands between the inputs where a picture writes a formula.
	sign string
	// slides is set where the attributes are a window's, and tells pictures the shapes of the images.
	slides direction
	// arity is the number of inputs, of which the last optional ones may be left out.
	arity, optional int
	// example holds typical attributes, as many as the op takes.
	example []float64
	// sized says that the attributes are a shape, of any length.
	sized bool
	// random says that the op takes numbers from its Draws.
	random bool
	// shape refuses bad inputs and attributes, and gives the result's shape. Nil
	// means that the inputs and the result all have one shape.
	shape func(c call) tensor.Shape
	// gradients build each input's gradient as more nodes. Nil passes none on.
	gradients []gradient

	// An op is computed by each, by run, by what its form tells the executor, or by its formula.

	// each computes a run of elements from the same run of up to three inputs.
	each func(out, x, y, z []float32, attributes []float64)
	run  func(out Matrix, in []Matrix, attributes []float64, draws Draws)
	form func(c call) any
	// formula builds the same result from other ops.
	formula func(c call) *Node

	// export translates the op to ONNX. Nil means the formula or, without one, the operator of this name.
	export func(e exporter) string
}

type gradient func(c call, out, grad *Node) *Node

// operators is the table, which each op's file adds to.
var operators = map[string]*operator{}

func register(entries ...*operator) {
	for _, o := range entries {
		operators[o.name] = o
	}
}

func labelled(label string) func([]float64) string { return func([]float64) string { return label } }

// call is one use of an operator.
type call struct {
	*Graph
	label      string
	in         []*Node
	attributes []float64
}

// call adds a built-in op that has no attributes.
func (g *Graph) call(name string, inputs ...*Node) *Node { return g.callWith(name, nil, inputs...) }

func (g *Graph) callWith(name string, attributes []float64, inputs ...*Node) *Node {
	return g.Apply(g.describe(operators[name], attributes, inputs), inputs...)
}

// describe checks a use of an operator, which may come from a file, and makes an Op of it.
func (g *Graph) describe(o *operator, attributes []float64, inputs []*Node) Op {
	if len(inputs) > o.arity || len(inputs) < o.arity-o.optional {
		g.failf("op %q takes %d inputs, but got %d", o.name, o.arity, len(inputs))
	}
	if len(attributes) != len(o.example) && !o.sized {
		g.failf("op %q takes %d attributes, but got %d", o.name, len(o.example), len(attributes))
	}
	for _, in := range inputs {
		g.own(in)
	}
	c := call{g, strings.ToLower(o.name), inputs, attributes}
	if o.label != nil {
		c.label = o.label(attributes)
	}
	op := Op{Name: c.label, operator: o, attributes: attributes}
	if o.shape == nil {
		op.shape = c.common()
	} else {
		op.shape = o.shape(c)
	}
	c.needSize(op.shape)
	for _, build := range o.gradients {
		if op.Gradients = append(op.Gradients, nil); build != nil {
			op.Gradients[len(op.Gradients)-1] = func(out, grad *Node) *Node { return build(c, out, grad) }
		}
	}
	if o.run != nil {
		op.Run = func(out Matrix, in []Matrix, draws Draws) { o.run(out, in, attributes, draws) }
	}
	if o.form != nil {
		op.form = o.form(c)
	}
	if form, isProduct := op.form.(product); isProduct {
		op.Name = form.name()
	}
	if o.formula != nil {
		op.Formula = func() *Node { return o.formula(c) }
	}
	return op
}

const mostAxes, mostElements = 8, 1 << 40

func (c call) needSize(shape tensor.Shape) {
	elements := 1.0
	for _, size := range shape {
		elements *= float64(size)
	}
	if len(shape) > mostAxes || slices.ContainsFunc(shape, func(size int) bool { return size < 1 }) || elements > mostElements {
		c.failf("op %q would have a result of the shape %v", c.label, shape)
	}
}

// common returns the shape that all inputs must have.
func (c call) common() tensor.Shape {
	for _, in := range c.in[1:] {
		c.sameShape(c.label, c.in[0], in)
	}
	return append(tensor.Shape{}, c.in[0].Shape()...)
}

// asMatrix is the shape rule of an op that takes its inputs, all of one shape, row by row.
func (c call) asMatrix() tensor.Shape { return matrixShape(c.common()) }

// asColumn is the shape rule of an op that gives one number for each row.
func (c call) asColumn() tensor.Shape { return tensor.Shape{c.asMatrix()[0], 1} }

// wholes returns the attributes as sizes or positions.
func (c call) wholes() []int {
	sizes := make([]int, len(c.attributes))
	for i, value := range c.attributes {
		if sizes[i] = int(value); !(value >= 0 && value <= math.MaxInt32) || float64(sizes[i]) != value {
			c.failf("op %q got %g where it needs a size", c.label, value)
		}
	}
	return sizes
}

// asShape returns the attributes as a shape.
func (c call) asShape() tensor.Shape {
	shape := tensor.Shape(c.wholes())
	c.needSize(shape)
	return shape
}

func floats(sizes ...int) []float64 {
	values := make([]float64, len(sizes))
	for i, size := range sizes {
		values[i] = float64(size)
	}
	return values
}

// unary is the each of a kernel with one source.
func unary(f func(dst, x []float32)) func(out, x, _, _ []float32, _ []float64) {
	return func(out, x, _, _ []float32, _ []float64) { f(out, x) }
}

// paired is the each of a kernel with two sources.
func paired(f func(dst, x, y []float32)) func(out, x, y, _ []float32, _ []float64) {
	return func(out, x, y, _ []float32, _ []float64) { f(out, x, y) }
}

// byRow is the run of an op that computes each row from the same row of its first and last input.
func byRow(f func(out, x, y []float32, attributes []float64)) func(Matrix, []Matrix, []float64, Draws) {
	return func(out Matrix, in []Matrix, attributes []float64, _ Draws) {
		x, y := in[0], in[len(in)-1]
		kernel.ParallelRows(Matrix{Rows: out.Rows, Cols: max(x.Cols, out.Cols)}, func(i int) { f(out.Row(i), x.Row(i), y.Row(i), attributes) })
	}
}

// derivative gives the gradient of a function of one input x, whose value is y.
func derivative(f func(c call, x, y *Node) *Node) []gradient {
	return []gradient{func(c call, out, grad *Node) *Node { return c.Mul(grad, f(c, c.in[0], out)) }}
}

// title is what a fused pass calls the op.
func (op *Op) title() string { return cmp.Or(op.partOf, op.Name) }
