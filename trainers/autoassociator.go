package trainers

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// Autoassociator trains a layer to reconstruct its input through its own
// transposed weights, under the cost of the input's unit type (Bengio et al.
// 2007, Algorithm 3).
type Autoassociator struct{}

// Train implements [Method].
func (Autoassociator) Train(g *graph.Graph, l *layers.Dense, x *graph.Node) layers.Output {
	hidden := l.Output(g, x)
	reconstruction := l.Tied(l.Name+" down").Output(g, hidden.Mean)
	g.Minimize(layers.CrossEntropy().Report(g, reconstruction, x))
	reconstructionError().Report(g, reconstruction, x)
	if units, ok := l.Visible.(layers.Parametric); ok {
		defer l.Scope(g)()
		state, _ := layers.State(g, l.Visible, x)
		units.Learn(g, reconstruction.Input, state)
	}
	return hidden
}
