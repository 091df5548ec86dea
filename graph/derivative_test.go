package graph_test

import (
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// With f(x) = Σ (xw)², the derivative is d = 2xwwᵀ. As a constant, it gives Σ dw the gradient dᵀ.
func TestDerivativeIsAConstant(t *testing.T) {
	w := &graph.Param{Name: "w", Value: graph.Matrix{Rows: 2, Cols: 1, Data: []float32{2, -1}}}
	batch := dataset.Batch{"x": {Rows: 1, Cols: 2, Data: []float32{3, 1}}}
	program := compile(t, func(g *graph.Graph) {
		d := g.Derivative(func(x *graph.Node) *graph.Node {
			y := g.Affine(x, g.Param(w), nil)
			f := g.Sum(g.Mul(y, y))
			g.Report("inner", f)
			return f
		}, g.Input("x"))
		cost := g.Sum(g.Affine(d, g.Param(w), nil))
		g.Report("outer", cost)
		g.Minimize(cost)
	}, batch)
	cost, directions := gradient(t, program, batch)
	if d := directions[w]; cost != 50 || d[0] != 20 || d[1] != -10 {
		t.Errorf("the cost is %g and its direction %v; expected 50 and [20 -10]", cost, d)
	}
	if metrics := program.Metrics(); len(metrics) != 1 || program.HasCost() {
		t.Errorf("the metrics are %q, and HasCost is %v", metrics, program.HasCost())
	}
}

func TestDerivativeRefusesWhatHasNone(t *testing.T) {
	for want, f := range map[string]func(g *graph.Graph, x *graph.Node) *graph.Node{
		"must be a scalar":  func(_ *graph.Graph, x *graph.Node) *graph.Node { return x },
		"no gradient leads": func(g *graph.Graph, x *graph.Node) *graph.Node { return g.Sum(g.StopGradient(x)) },
	} {
		_, err := graph.Compile(func(g *graph.Graph) {
			g.Output("d", g.Derivative(func(x *graph.Node) *graph.Node { return f(g, x) }, g.Input("x")))
		}, map[string]int{"x": 2})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; expected one with %q", err, want)
		}
	}
}
