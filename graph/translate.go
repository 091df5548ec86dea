package graph

import (
	"fmt"
	"slices"
)

// Translator writes a graph in the operators of ONNX, version 13, for [Translate].
// Values go by their names. All but the integers are float32 matrices.
type Translator interface {
	Input(field string, width int) string
	Param(p *Param) string
	Matrix(m Matrix) string
	// Integers adds a vector of int64.
	Integers(values ...int) string
	// Op takes attributes that are an int, a float64 or a []int.
	Op(operator string, attributes map[string]any, inputs ...string) string
	// Whole returns a translation of what a [Graph.Label] stands for, or nil to go op by op.
	Whole(label any) func(x string) string
}

// labelling is the form of a node that only carries a label.
type labelling struct{ label any }

// Label returns y, and tells a [Translator] that y is the function of x that the label stands for.
func (g *Graph) Label(label any, y, x *Node) *Node {
	if !g.exports {
		return y
	}
	g.own(y)
	pass := func(_, grad *Node) *Node { return grad }
	return g.Apply(Op{Name: "label", shape: append([]int{}, y.Shape()...), form: labelling{label}, Gradients: []Gradient{pass}}, y, x)
}

// Translate hands the ops behind an output to a translator, for batches of any
// size. It returns the output's value and width. An op of your own needs an
// [Op.Formula], or else the error is [ErrForeign].
func Translate(define Definition, widths map[string]int, output string, to Translator) (value string, width int, err error) {
	r := recorder{exports: true, holds: func(*Param) bool { return true }}
	if err := r.record(define, widths, func(op *Op) bool { return op.operator == nil || op.operator.export == nil }, output); err != nil {
		return "", 0, err
	}
	if len(r.data.Outputs) == 0 {
		return "", 0, fmt.Errorf("%q is a metric, and no output", output)
	}
	result := r.data.Outputs[0].Node
	t := &translation{Translator: to, data: &r.data, values: map[int]string{}}
	if value = t.value(result); t.err != nil {
		return "", 0, t.err
	}
	if dims := r.data.Nodes[result].dims; dims[0] != (amount{1, 1}) || dims[1].power != 0 {
		return "", 0, fmt.Errorf("%q is not an output with a row for each row of the data", output)
	}
	return value, int(r.data.Nodes[result].dims[1].factor), nil
}

type translation struct {
	Translator
	data   *trace
	values map[int]string
	rows   string // of the batch, as a vector of one integer
	err    error
}

func (t *translation) value(position int) string {
	if _, done := t.values[position]; !done && t.err == nil {
		t.values[position] = exporter{t, t.data.Nodes[position]}.translate()
	}
	return t.values[position]
}

func (t *translation) failf(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
}

// exporter is what an operator's export works with.
type exporter struct {
	*translation
	node *traceNode
}

// The element types of ONNX.
const onnxFloat, onnxInt64, onnxBool = 1, 7, 9

func (e exporter) translate() string {
	switch n := e.node; n.Op {
	case inputNode:
		return e.Input(n.Name, e.data.Widths[n.Name])
	case paramNode:
		return e.Param(n.param)
	case constantNode:
		if n.Values == nil {
			return e.attribute(0)
		}
		return e.Matrix(Matrix{Rows: int(n.dims[0].factor), Cols: int(n.dims[1].factor), Data: n.values()})
	case labelNode:
		if whole := e.Whole(n.label); whole != nil {
			return whole(e.input(1))
		}
		return e.input(0)
	case foreignNode:
		e.failf("op %q: %w", n.Name, ErrForeign)
		return ""
	}
	if export := operators[e.node.Op].export; export != nil {
		return export(e)
	}
	return e.op(e.node.Op, e.inputs()...)
}

func (e exporter) op(operator string, inputs ...string) string { return e.Op(operator, nil, inputs...) }

func (e exporter) input(i int) string {
	broadcast := func(position int) bool { return e.data.Nodes[position].Op == "Expand" }
	in, o := e.node.Inputs[i], operators[e.node.Op]
	// ONNX's elementwise operators broadcast by themselves, to the size of another input.
	if o != nil && o.each != nil && broadcast(in) && slices.ContainsFunc(e.node.Inputs, func(other int) bool { return !broadcast(other) }) {
		in = e.data.Nodes[in].Inputs[0]
	}
	return e.value(in)
}

func (e exporter) inputs() []string {
	values := make([]string, len(e.node.Inputs))
	for i := range values {
		values[i] = e.input(i)
	}
	return values
}

func (e exporter) scalar(value float64) string {
	return e.Matrix(Matrix{Rows: 1, Cols: 1, Data: []float32{float32(value)}})
}

func (e exporter) cast(x string, to int) string { return e.Op("Cast", map[string]any{"to": to}, x) }

func (e exporter) amount(i int) amount { return e.node.Attributes[i] }

// attribute returns an attribute as a value.
func (e exporter) attribute(i int) string {
	a := e.amount(i)
	if a.power == 0 {
		return e.scalar(a.factor)
	}
	return e.op(map[int]string{1: "Mul", -1: "Div"}[a.power], e.scalar(a.factor), e.cast(e.batchRows(), onnxFloat))
}

// fixed returns an attribute that ONNX needs as a plain number.
func (e exporter) fixed(i int) float64 {
	if e.amount(i).power != 0 {
		e.failf("op %q changes with the size of the batch", e.node.Op)
	}
	return e.amount(i).factor
}

// whole returns a size as a vector of one integer.
func (e exporter) whole(a amount) string {
	if a.power == 0 {
		return e.Integers(int(a.factor))
	}
	// The factor is that of traceRows[0] rows, where the size is whole.
	return e.op("Div", e.op("Mul", e.batchRows(), e.Integers(int(a.at(traceRows[0])))), e.Integers(traceRows[0]))
}

// shape returns the result's rows and columns as a vector.
func (e exporter) shape() string {
	return e.Op("Concat", map[string]any{"axis": 0}, e.whole(e.node.dims[0]), e.whole(e.node.dims[1]))
}

func (e exporter) batchRows() string {
	if e.rows == "" {
		input := slices.IndexFunc(e.data.Nodes, func(n *traceNode) bool { return n.Op == inputNode })
		if input < 0 {
			e.failf("the output reads no field of the data")
			return ""
		}
		e.rows = e.op("Gather", e.op("Shape", e.value(input)), e.Integers(0))
	}
	return e.rows
}
