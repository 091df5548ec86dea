package graph

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A trace may come from anyone, so these bound what it can ask for.
const (
	mostTraceNodes = 20_000
	mostScopeBytes = 1000
	mostRanges     = 1000
	mostFieldWidth = 1 << 26
	// The ops of a batch may take freeValues, and valuesPerWeight for each weight.
	freeValues, valuesPerWeight = 1 << 27, 64
)

// ErrForeign is the error of running a stored graph as far as an op that it only names.
var ErrForeign = errors.New("only the program that defines it can run it")

// Unmarshal returns the definition that builds what [Marshal] wrote, over the given
// parameters. It refuses text that makes no valid graph, and a graph that needs
// memory out of all proportion to its parameters.
func Unmarshal(text []byte, params []*Param) (define Definition, widths map[string]int, err error) {
	var d trace
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return nil, nil, err
	}
	if err := d.check(params); err != nil {
		return nil, nil, err
	}
	return d.define, maps.Clone(d.Widths), guarded(func() { d.checkSizes(params) })
}

// checkSizes builds the graph, which allocates nothing, and refuses an op that is too large even
// alone. What all take together depends on fusion and on the batch, so [Program.Run] checks that.
func (d *trace) checkSizes(params []*Param) {
	d.mostValues = freeValues
	for _, p := range params {
		d.mostValues += valuesPerWeight * float64(len(p.Value.Data))
	}
	large := d.build(newGraph(mostBatchRows, d.Widths, nil, false))
	for i, n := range d.build(newGraph(anyRows, d.Widths, nil, false)) {
		values := float64(size(n.Shape()))
		beyondLinear := float64(size(large[i].Shape())) - values*mostBatchRows/anyRows
		must(checkProportion(values+max(beyondLinear, 0), d.mostValues))
	}
}

func checkProportion(values, most float64) error {
	if values > most {
		return fmt.Errorf("a batch would take %.3g GB, which is out of proportion to the weights", 4e-9*values)
	}
	return nil
}

// check finds the nodes' parameters, and makes sure that every position leads backward.
func (d *trace) check(params []*Param) error {
	if len(d.Nodes) > mostTraceNodes {
		return fmt.Errorf("there are %d nodes; expected at most %d", len(d.Nodes), mostTraceNodes)
	}
	if len(d.Widths) == 0 || len(d.Widths) > mostTraceNodes || len(d.Outputs)+len(d.Metrics) > mostTraceNodes {
		return fmt.Errorf("there are %d fields and %d results; expected from 1 to %d", len(d.Widths), len(d.Outputs)+len(d.Metrics), mostTraceNodes)
	}
	for field, width := range d.Widths {
		if width < 0 || width > mostFieldWidth {
			return fmt.Errorf("the field %.40q has %d columns", field, width)
		}
	}
	if len(d.Ranges) > mostRanges {
		return fmt.Errorf("there are %d ranges; expected at most %d", len(d.Ranges), mostRanges)
	}
	if slices.ContainsFunc(d.Scopes, func(s [2]string) bool { return len(s[0]) > mostScopeBytes }) {
		return fmt.Errorf("a scope's name has more than %d bytes", mostScopeBytes)
	}
	byName := map[string]*Param{}
	for _, p := range params {
		byName[p.Name] = p
	}
	for i, n := range d.Nodes {
		if n == nil || n.Scope > len(d.Scopes) {
			return fmt.Errorf("node %d is empty, or in a scope that does not exist", i)
		}
		for _, in := range n.Inputs {
			if in < 0 || in >= i {
				return fmt.Errorf("node %d reads node %d, which does not come before it: that is a cycle, or a node that is missing", i, in)
			}
		}
		if n.param = byName[n.Name]; n.Op == paramNode && n.param == nil {
			return fmt.Errorf("node %d is the parameter %.40q, which has no tensor", i, n.Name)
		}
	}
	for _, result := range slices.Concat(d.Outputs, d.Metrics) {
		if result.Node < 0 || result.Node >= len(d.Nodes) {
			return fmt.Errorf("%.40q is node %d, but there are %d nodes", result.Name, result.Node, len(d.Nodes))
		}
	}
	return nil
}

func (d *trace) build(g *Graph) []*Node {
	nodes := make([]*Node, len(d.Nodes))
	for i, n := range d.Nodes {
		inputs := make([]*Node, len(n.Inputs))
		for k, in := range n.Inputs {
			inputs[k] = nodes[in]
		}
		var s [2]string
		if n.Scope > 0 {
			s = d.Scopes[n.Scope-1]
		}
		end := g.Scope(s[0], s[1])
		nodes[i] = n.build(g, inputs)
		end()
	}
	return nodes
}

func (d *trace) define(g *Graph) {
	nodes := d.build(g)
	g.mostValues = d.mostValues
	for _, r := range d.Ranges {
		g.ExpectWithin(g.Input(r.Field), float64(r.Low), float64(r.High), r.checkRow)
	}
	for _, output := range d.Outputs {
		g.Output(output.Name, nodes[output.Node])
	}
	for _, metric := range d.Metrics {
		g.Report(metric.Name, nodes[metric.Node])
	}
}

func (n *traceNode) build(g *Graph, inputs []*Node) *Node {
	c := call{Graph: g, label: n.Op}
	for _, a := range n.Attributes {
		c.attributes = append(c.attributes, a.at(g.rows))
	}
	switch n.Op {
	case inputNode:
		return g.Input(n.Name)
	case paramNode:
		return g.Param(n.param)
	case constantNode:
		if n.Values == nil && len(c.attributes) == 1 {
			return g.Constant(float32(c.attributes[0]))
		}
		shape := c.asShape()
		if 4*size(shape) != len(n.Values) {
			g.failf("a constant of the shape %v has %d bytes", shape, len(n.Values))
		}
		return g.constant(shape, n.values())
	case foreignNode:
		if len(inputs) == 0 {
			inputs = []*Node{g.Input(slices.Min(slices.Collect(maps.Keys(g.widths))))}
		}
		return g.Apply(Op{Name: n.Name, shape: c.asShape(), Run: func(Matrix, []Matrix, Draws) { panic(ErrForeign) }}, inputs...)
	}
	o := operators[n.Op]
	if o == nil {
		g.failf("the op %.40q is unknown; the file is damaged, or needs a newer Strata", n.Op)
	}
	op := g.describe(o, c.attributes, inputs)
	op.key = n.Key
	return g.Apply(op, inputs...)
}

func (n *traceNode) values() []float32 {
	values := make([]float32, len(n.Values)/4)
	_, _ = binary.Decode(n.Values, binary.LittleEndian, values) // they fit
	return values
}
