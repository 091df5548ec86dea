package trainers

import (
	"fmt"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/rbmgraph"
)

// RBM trains a layer as a restricted Boltzmann machine. The zero value is
// Hinton and Salakhutdinov's rule. With both of CD's sampling options and
// batches of one row, it is RBMupdate (Bengio et al. 2007, Algorithm 1), whose
// steps stand at [rbmgraph.CD.Train].
type RBM struct {
	CD rbmgraph.CD
	// SampleInput takes the input of binary units as probabilities, and draws
	// fresh bits from them for every step.
	SampleInput bool
}

// Train implements [Method].
func (m RBM) Train(g *graph.Graph, l *layers.Dense, x *graph.Node) layers.Output {
	if m.SampleInput {
		x = drawBits(g, l, x)
	}
	hidden := l.Output(g, x)
	reconstructionError().Report(g, m.CD.Train(g, l, x, hidden), x)
	return hidden
}

func drawBits(g *graph.Graph, l *layers.Dense, x *graph.Node) *graph.Node {
	defer l.Scope(g)()
	if !layers.HasBits(l.Visible) {
		g.Fail(fmt.Errorf("only the input of binary units can be sampled, and these are %s", l.Visible.Name()))
	}
	return layers.DrawBits(g, l.Visible, x)
}

func isRBM(m Method) bool {
	switch m.(type) {
	case RBM, *RBM, PartiallySupervised, *PartiallySupervised:
		return true
	}
	return false
}
