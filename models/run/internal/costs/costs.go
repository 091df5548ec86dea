// Package costs has the costs that a spec can give a regressor.
package costs

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/spec"
)

// Residual is a cost of each residual r = prediction − target.
type Residual struct {
	Name string
	Of   func(g *graph.Graph, r *graph.Node) *graph.Node
	// Degree is the power of r by which the cost grows.
	Degree float64
}

// Of returns the cost that a resolved block names:
//
//	squared_error  r²
//	huber          r²/2δ within δ of 0, and |r| − δ/2 beyond
//	quantile       (1 − q)·r above 0, and −q·r below
func Of(f spec.Finetune) Residual {
	switch f.Cost {
	case "huber":
		return Residual{"huber_cost", func(g *graph.Graph, r *graph.Node) *graph.Node {
			inner := g.Clip(r, -f.HuberDelta, f.HuberDelta)
			return g.Scale(g.Mul(inner, g.Sub(r, g.Scale(inner, 0.5))), 1/f.HuberDelta)
		}, 1}
	case "quantile":
		return Residual{"quantile_cost", func(g *graph.Graph, r *graph.Node) *graph.Node {
			return g.Sub(g.Activate(graph.Rectify, r), g.Scale(r, f.Quantile))
		}, 1}
	}
	return Residual{layers.SquaredError().Name, func(g *graph.Graph, r *graph.Node) *graph.Node { return g.Mul(r, r) }, 2}
}

// Criterion sums the cost over a row's targets.
func (c Residual) Criterion() layers.Criterion {
	return layers.Criterion{Name: c.Name, Cost: func(g *graph.Graph, out layers.Output, target *graph.Node) *graph.Node {
		return g.SumColumns(c.Of(g, g.Sub(out.Mean, target)))
	}}
}
