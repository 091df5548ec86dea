package graph

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/strata/strata/internal/kernel"
)

// A definition builds its graph for one batch size. Comparing those for three
// shows which numbers go with the size, and whether anything else does. One is odd, to expose rounding.
var traceRows = [...]int{2, 5, 1000}

// variants is one value in the plans for traceRows. It has nil where a plan lacks it.
type variants [len(traceRows)]*instruction

// Marshal returns a definition's graph as JSON: the ops behind its outputs and
// metrics outside training, for batches of any size. It refers to the given
// parameters by name, and holds any others as constants. Of an op that is not
// built in and has no [Op.Formula], it holds only the name.
func Marshal(define Definition, widths map[string]int, params []*Param) ([]byte, error) {
	held := map[string]bool{}
	for _, p := range params {
		held[p.Name] = true
	}
	r := recorder{holds: func(p *Param) bool { return held[p.Name] }}
	if err := r.record(define, widths, func(op *Op) bool { return op.operator == nil }); err != nil {
		return nil, err
	}
	return json.Marshal(r.data)
}

type recorder struct {
	exports bool
	holds   func(*Param) bool
	data    trace
	seen    map[variants]int
}

func (r *recorder) record(define Definition, widths map[string]int, expands func(*Op) bool, only ...string) error {
	program := &Program{define: define, widths: widths, only: only, scratch: map[string]*Param{}}
	var plans [len(traceRows)]plan
	for k, rows := range traceRows {
		g := newGraph(rows, widths, program.scratch, false)
		g.exports = r.exports
		// Failing at another size than Compile's is one more way to depend on it.
		if err := guarded(func() { plans[k] = *program.plan(g, expands) }); err != nil && k == 0 {
			return err
		}
		for _, e := range g.expected {
			if e.bounded() && !slices.Contains(r.data.Ranges, e.traceRange) {
				r.data.Ranges = append(r.data.Ranges, e.traceRange)
			}
		}
	}
	r.data.Widths, r.seen = widths, map[variants]int{}
	results := func(of func(*plan) []namedInstruction) (list []traceResult) {
		for i, result := range of(&plans[0]) {
			var v variants
			for k := range plans {
				if others := of(&plans[k]); i < len(others) && others[i].name == result.name {
					v[k] = others[i].value
				}
			}
			list = append(list, traceResult{result.name, r.add(v)})
		}
		return list
	}
	r.data.Outputs = results(func(p *plan) []namedInstruction { return p.outputs })
	r.data.Metrics = results(func(p *plan) []namedInstruction { return p.reports })
	return nil
}

func (r *recorder) add(v variants) int {
	if position, done := r.seen[v]; done {
		return position
	}
	n, general := r.generalise(v)
	if !general {
		n.Op, n.Name, n.Values = foreignNode, v[0].label()+", as it changes with the size of the batch", nil
		n.Attributes, n.misshapen = shapeOf(v)
	} else {
		for i := range v[0].in {
			n.Inputs = append(n.Inputs, r.add(variants{v[0].in[i], v[1].in[i], v[2].in[i]}))
			if in := r.data.Nodes[n.Inputs[i]]; in.misshapen { // the op would refuse its shape, and with it the whole file
				n.Op, n.Name = foreignNode, in.Name
				n.Attributes, n.misshapen = shapeOf(v)
			}
		}
	}
	if s := v[0].scope; s != (scope{}) {
		if n.Scope = 1 + slices.Index(r.data.Scopes, [2]string{s.name, s.note}); n.Scope == 0 {
			r.data.Scopes = append(r.data.Scopes, [2]string{s.name, s.note})
			n.Scope = len(r.data.Scopes)
		}
	}
	r.seen[v], r.data.Nodes = len(r.data.Nodes), append(r.data.Nodes, n)
	return r.seen[v]
}

// shapeOf returns the shape of a value that cannot be recorded, so that its readers still fit.
// It is misshapen where no amounts give the shape at every size.
func shapeOf(v variants) (shape []amount, misshapen bool) {
	var sizes [len(traceRows)][]float64
	for k, ins := range v {
		if ins != nil {
			sizes[k] = floats(ins.shape...)
		}
	}
	for i, size := range sizes[0] {
		a, ok := fit(sizes, i)
		if !ok {
			a, misshapen = amount{factor: size}, true
		}
		shape = append(shape, a)
	}
	return shape, misshapen
}

// generalise returns the node for every batch size, but for its inputs, if there is one.
func (r *recorder) generalise(v variants) (n *traceNode, ok bool) {
	n, numbers := r.describe(v[0])
	var all [len(traceRows)][]float64
	for k, ins := range v {
		if ins == nil || len(ins.in) != len(v[0].in) {
			return n, false
		}
		other, numbers := r.describe(ins)
		if other.Op != n.Op || n.Op != foreignNode && other.Name != n.Name || !slices.Equal(other.Values, n.Values) {
			return n, false
		}
		all[k] = append(numbers, floats(matrixShape(ins.shape)...)...)
	}
	for i := range all[0] {
		a, ok := fit(all, i)
		if !ok {
			return n, false
		}
		n.Attributes = append(n.Attributes, a)
	}
	n.Attributes, n.dims = n.Attributes[:len(numbers)], n.Attributes[len(numbers):]
	return n, true
}

// fit finds the amount that gives the i-th number at every size, to the precision of float32.
func fit(numbers [len(traceRows)][]float64, i int) (amount, bool) {
	for _, power := range []int{0, 1, -1} {
		a := amount{numbers[0][i] * math.Pow(float64(traceRows[0]), float64(-power)), power}
		fits := kernel.Finite(a.factor)
		for k, rows := range traceRows {
			fits = fits && len(numbers[k]) == len(numbers[0]) && math.Abs(numbers[k][i]-a.at(rows)) <= 2e-7*math.Abs(a.at(rows))
		}
		if fits {
			return a, true
		}
	}
	return amount{}, false
}

// describe returns an instruction as a node, and apart from that its attributes.
func (r *recorder) describe(ins *instruction) (*traceNode, []float64) {
	n := &traceNode{Op: foreignNode, Name: ins.label()}
	constant, err := asMatrix(ins.constant)
	switch mark, labelled := ins.op.form.(labelling); {
	case ins.field != "":
		n.Op = inputNode
		return n, nil
	case ins.param != nil && r.holds(ins.param):
		n.Op, n.param = paramNode, ins.param
		return n, nil
	case ins.param != nil:
		constant, err = ins.param.Value, nil
	case labelled:
		n.Op, n.label = labelNode, mark.label
		return n, nil
	case ins.op.operator != nil:
		if n.Op, n.Name = ins.op.operator.name, ""; ins.op.operator.random {
			n.Key = ins.op.key
		}
		return n, slices.Clone(ins.op.attributes)
	}
	if err == nil {
		if n.Op, n.Name = constantNode, ""; len(ins.shape) == 0 && kernel.Finite(float64(constant.Data[0])) {
			return n, []float64{float64(constant.Data[0])}
		}
		n.Values, _ = binary.Append(nil, binary.LittleEndian, constant.Data) // floats always encode
	}
	return n, floats(ins.shape...)
}
