package graph

import (
	"maps"

	"gorgonia.org/gorgonia"
)

// Derivative returns the gradient of the scalar f at x, as a constant: nothing is
// trained through it. The metrics and directions that f gives are dropped, and its nodes must not
// be used elsewhere. Updates that depend on the result are no cost's exact gradient.
func (g *Graph) Derivative(f func(x *Node) *Node, x *Node) *Node {
	x, reports, directions := g.StopGradient(x), g.reports, maps.Clone(g.directions)
	value := f(x)
	g.reports, g.directions, g.inexact = reports, directions, true
	g.needScalar("what is differentiated", value)
	value = g.admit(value)
	reached := map[*Node]bool{}
	if g.reach(value, reached); !reached[x] {
		g.failf("no gradient leads from the function's value to its argument")
	}
	g.refuseWrongGradients(reached, []*Node{x})
	g.mark()
	g.inGradient = true
	// Grad takes only leaves. It remembers each node's derivative, hence the private x.
	one := g.expr.AddNode(gorgonia.NewConstant(float32(1)))
	grads, err := gorgonia.Backpropagate(gorgonia.Nodes{value}, gorgonia.Nodes{one}, gorgonia.Nodes{x})
	if err != nil {
		g.failf("differentiating a function: %w", err)
	}
	g.mark()
	g.inGradient = false
	return g.StopGradient(grads[0])
}
