// Package rbmgraph treats a dense layer as a restricted Boltzmann machine, with
// the energy
//
//	E(v, h) = −vᵀW h − b·h − c·v − log base(v) − log base(h),
//
// where W, b and c are the layer's Weights, Bias and VisibleBias, and the bases
// are those of its unit types.
package rbmgraph

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// FreeEnergy returns a column with F(x) = −log Σₕ exp(−E(x, h)) for each row,
// so that p(x) = exp(−F(x)) / Z.
func FreeEnergy(g *graph.Graph, l *layers.Dense, x *graph.Node) *graph.Node {
	hidden := l.Output(g, x)
	defer l.Scope(g)()
	rows, _ := graph.Dims(x)
	// Cost(c, v) − LogPartition(c) is −c·v − log base(v).
	alone := layers.Respond(g, l.Visible, g.Repeat(g.Param(l.VisibleBias), rows))
	visible := g.Sub(layers.CrossEntropy().Cost(g, alone, x), alone.LogPartition(g))
	if _, gain := layers.State(g, l.Visible, x); gain != nil {
		visible = g.Mul(visible, gain)
	}
	return g.Sub(visible, hidden.LogPartition(g))
}

// constrain keeps the total inputs of both sides where their units exist.
func constrain(g *graph.Graph, l *layers.Dense) {
	if units, ok := l.Visible.(layers.Constrained); ok && !l.Weights.Frozen {
		g.Constrain(func() {
			for i := range l.Inputs() {
				units.Project(&l.VisibleBias.Value.Data[i], l.Weights.Value.Row(i))
			}
		})
	}
	if units, ok := l.Hidden.(layers.Constrained); ok && !l.Weights.Frozen {
		column := make([]float32, l.Inputs())
		g.Constrain(func() {
			w := l.Weights.Value
			for j := range w.Cols {
				for i := range column {
					column[i] = w.Data[i*w.Cols+j]
				}
				if !units.Project(&l.Bias.Value.Data[j], column) {
					continue
				}
				for i, weight := range column {
					w.Data[i*w.Cols+j] = weight
				}
			}
		})
	}
}
