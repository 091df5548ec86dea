package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/strata/strata/graph"
)

// Graph is the ONNX graph that [Export] hands to a unit type of your own. It uses
// version 13 of the standard operator set. Its methods return no errors: Export
// returns the first one. Export does not know the operators, so try a new unit
// type's file with Python's onnx.checker.
type Graph struct {
	// Each of these is a run of encoded fields of a GraphProto.
	nodes, ports []byte
	tensors      [][]byte

	params   map[*graph.Param]Value
	names    map[Value]bool
	reserved map[Value]bool // for the ports
	// renames lets an output give way to a column of its name.
	renames bool
	// domains are those of the operators used, beyond the standard ones.
	domains map[string]int
	err     error
}

// Value names a tensor in a [Graph]. "" is none, as for an optional input.
type Value string

// Attributes are an operator's settings: each an int, a float64, a string, or a slice of ints, float32s or strings.
type Attributes map[string]any

// newGraph keeps the names of the ports free.
func newGraph(ports ...string) *Graph {
	g := &Graph{params: map[*graph.Param]Value{}, names: map[Value]bool{}, domains: map[string]int{}, reserved: map[Value]bool{"": true}}
	for _, port := range ports {
		g.reserved[Value(port)] = true
	}
	return g
}

// Op adds a standard operator with one output, such as "Tanh".
func (g *Graph) Op(operator string, inputs ...Value) Value { return g.OpWith(operator, nil, inputs...) }

// OpWith is [Graph.Op] for an operator with attributes.
func (g *Graph) OpWith(operator string, attributes Attributes, inputs ...Value) Value {
	result := g.name(fmt.Sprint(operator, "_", len(g.names)))
	g.node(operator, attributes, inputs, result)
	return result
}

// Constant adds a float32 scalar or, given several values, one for each column.
func (g *Graph) Constant(values ...float32) Value { return constant(g, float32Type, values) }

// Integers adds an int64 vector, as "ReduceSum" and "Slice" take their axes.
func (g *Graph) Integers(values ...int) Value {
	wide := make([]int64, len(values))
	for i, value := range values {
		wide[i] = int64(value)
	}
	return g.tensor(fmt.Sprint("integers_", len(g.names)), int64Type, []int{len(wide)}, wide)
}

// Param adds a parameter's present value, once however often it is asked for. A
// bias is a vector.
func (g *Graph) Param(p *graph.Param) Value {
	if value, ok := g.params[p]; ok {
		return value
	}
	shape := []int{p.Value.Rows, p.Value.Cols}
	if p.Bias && p.Value.Rows == 1 {
		shape = shape[1:]
	}
	g.params[p] = g.weights(p, shape)
	return g.params[p]
}

func (g *Graph) weights(p *graph.Param, shape []int) Value {
	if slices.ContainsFunc(p.Value.Data, func(x float32) bool { return math.IsNaN(float64(x - x)) }) {
		g.fail(fmt.Errorf("%s holds values that are not finite", p.Name))
	}
	return g.tensor(p.Name, float32Type, shape, p.Value.Data)
}

func constant[T float32 | float64 | int64 | bool](g *Graph, t elementType, values []T) Value {
	shape := []int{len(values)}
	switch len(values) {
	case 0:
		g.fail(errors.New("a constant needs at least one value"))
	case 1:
		shape = nil
	}
	return g.tensor(fmt.Sprint("constant_", len(g.names)), t, shape, values)
}

func (g *Graph) tensor(name string, t elementType, shape []int, values any) Value {
	value := g.name(name)
	start, data, err := encodeTensor(value, t, shape, values)
	g.fail(err)
	g.tensors = append(g.tensors, start, data)
	return value
}

func (g *Graph) node(operator string, attributes Attributes, inputs []Value, result Value) {
	for _, input := range inputs {
		if input != "" && !g.names[input] { // ONNX writes "" for an optional input that is left out
			g.fail(fmt.Errorf("the operator %s reads %q, which is no value of this graph", operator, input))
		}
	}
	var encoded []message
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		attribute, err := encodeAttribute(name, attributes[name])
		g.fail(err)
		encoded = append(encoded, attribute)
	}
	if d, ok := otherDomains[operator]; ok {
		g.domains[d.name] = d.version
	}
	g.nodes = append(g.nodes, encodeNode(operator, encoded, inputs, result)...)
}

func (g *Graph) input(name Value, t elementType, width int) Value {
	g.names[name] = true
	g.ports = append(g.ports, encodePort(graphInput, name, t, width)...)
	return name
}

func (g *Graph) output(name Value, t elementType, width int, value Value) {
	for g.names[name] && g.renames {
		name = "output_" + name
	}
	if g.names[name] {
		g.fail(fmt.Errorf("an input and the output are both named %q, which ONNX does not allow", name))
	}
	g.node("Identity", nil, []Value{value}, name)
	g.ports = append(g.ports, encodePort(graphOutput, name, t, width)...)
}

// notInIdentifier finds what a C identifier cannot hold, or a first digit.
var notInIdentifier = regexp.MustCompile(`\W|^(\d)`)

// name returns a C identifier, as ONNX demands, that no other value has or, as a port's, will have.
func (g *Graph) name(wanted string) Value {
	name := Value(notInIdentifier.ReplaceAllString(wanted, "_$1"))
	for g.names[name] || g.reserved[name] {
		name += "_"
	}
	g.names[name] = true
	return name
}

func (g *Graph) fail(err error) {
	if g.err == nil {
		g.err = err
	}
}
