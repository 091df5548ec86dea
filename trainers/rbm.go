package trainers

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/rbmgraph"
)

// RBM trains a layer as a restricted Boltzmann machine. The zero value is
// Hinton and Salakhutdinov's rule. With both of CD's sampling options and
// batches of one row, it is RBMupdate (Bengio et al. 2007, Algorithm 1).
type RBM struct {
	CD rbmgraph.CD
}

// Train implements [Method].
func (m RBM) Train(g *graph.Graph, l *layers.Dense, x *graph.Node) layers.Output {
	hidden := l.Output(g, x)
	reconstructionError().Report(g, m.CD.Train(g, l, x, hidden), x)
	return hidden
}

func reconstructionError() layers.Criterion {
	return layers.Criterion{Name: "reconstruction_error", Cost: layers.SquaredError().Cost}
}
