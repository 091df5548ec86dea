package graph

import (
	"maps"
	"slices"
	"testing"
)

// Entry is an operator of the table, for the tests that walk it.
type Entry struct {
	Name   string
	Arity  int
	Random bool
	// Differentiable says which inputs get a gradient.
	Differentiable []bool
	// Call applies the op with its example attributes. Formula is nil unless the op also has a kernel.
	Call, Formula func(g *Graph, inputs []*Node) *Node
}

func Entries() (entries []Entry) {
	for _, name := range slices.Sorted(maps.Keys(operators)) {
		o := operators[name]
		e := Entry{Name: name, Arity: o.arity, Random: o.random, Differentiable: make([]bool, o.arity)}
		for i, build := range o.gradients {
			e.Differentiable[i] = build != nil
		}
		e.Call = func(g *Graph, inputs []*Node) *Node { return g.callWith(name, o.example, inputs...) }
		if o.formula != nil && (o.each != nil || o.run != nil) {
			e.Formula = func(g *Graph, inputs []*Node) *Node { return g.describe(o, o.example, inputs).Formula() }
		}
		entries = append(entries, e)
	}
	return entries
}

// HideTape makes Gorgonia's program look as if its field had been renamed.
func HideTape(t *testing.T) {
	old := tapeField
	t.Cleanup(func() { tapeField = old })
	tapeField = "renamed"
}

// Reshape gives the tests of stock ops their vectors and tensors.
var Reshape = (*Graph).reshape
