package layers

import (
	"errors"

	"github.com/strata/strata/graph"
)

// Stack is layers of which each feeds the next.
type Stack []*Dense

// Output returns the top layer's response to x, with means passed upward.
func (s Stack) Output(g *graph.Graph, x *graph.Node) Output {
	if len(s) == 0 {
		g.Fail(errors.New("the stack has no layers"))
	}
	return s[len(s)-1].Output(g, s[:len(s)-1].Mean(g, x))
}

// Mean returns the top layer's mean, or x for an empty stack.
func (s Stack) Mean(g *graph.Graph, x *graph.Node) *graph.Node {
	for _, l := range s {
		x = l.Mean(g, x)
	}
	return x
}

// Params returns the parameters of all layers, from the bottom up.
func (s Stack) Params() []*graph.Param {
	var params []*graph.Param
	for _, l := range s {
		params = append(params, l.Params()...)
	}
	return params
}
