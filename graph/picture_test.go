package graph_test

import (
	"testing"

	"github.com/strata/strata/graph"
)

func TestPassesAreWrittenAsFormulas(t *testing.T) {
	type node = *graph.Node
	for want, build := range map[string]func(g *graph.Graph, a, b node) node{
		"A − (B + A)":     func(g *graph.Graph, a, b node) node { return g.Sub(a, g.Add(b, a)) },
		"A − B + A":       func(g *graph.Graph, a, b node) node { return g.Add(g.Sub(a, b), a) },
		"A − (−B)":        func(g *graph.Graph, a, b node) node { return g.Sub(a, g.Scale(b, -1)) },
		"A / (B × A)":     func(g *graph.Graph, a, b node) node { return g.Div(a, g.Mul(b, a)) },
		"(A − 2)²":        func(g *graph.Graph, a, _ node) node { d := g.Shift(a, -2); return g.Mul(d, d) },
		"exp(−0.5 A) × B": func(g *graph.Graph, a, b node) node { return g.Mul(g.Exp(g.Scale(a, -0.5)), b) },
		"2 (3 A)":         func(g *graph.Graph, a, _ node) node { return g.Scale(g.Scale(a, 3), 2) },
	} {
		program, err := graph.Compile(func(g *graph.Graph) { g.Output("y", build(g, g.Input("a"), g.Input("b"))) }, map[string]int{"a": 3, "b": 3})
		if err != nil {
			t.Fatal(err)
		}
		if nodes, err := program.Describe(2); err != nil || nodes[len(nodes)-1].Formula != want {
			t.Errorf("got %+v (%v); expected the formula %s", nodes, err, want)
		}
	}
}
