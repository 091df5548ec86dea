package trainers

import (
	"cmp"
	"fmt"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// PartiallySupervised trains a layer as an RBM and by a supervised cost at once,
// from one upward pass (Bengio et al. 2007, Algorithm 6).
type PartiallySupervised struct {
	RBM        RBM
	Supervised Supervised
	// Ratio is the supervised rate over the rate of contrastive divergence,
	// which is the optimiser's. Zero means 20.
	Ratio float64
}

// Train implements [Method].
func (m PartiallySupervised) Train(g *graph.Graph, l *layers.Dense, x *graph.Node) layers.Output {
	if !(m.Ratio >= 0) || !kernel.Finite(m.Ratio) {
		g.Fail(fmt.Errorf("the ratio of the supervised rate is %g; expected more than 0", m.Ratio))
	}
	hidden := m.RBM.Train(g, l, x)
	cost := m.Supervised.cost(g, l, hidden)
	defer g.Scope("cost", "")()
	g.Minimize(g.Scale(cost, cmp.Or(m.Ratio, 20)))
	return hidden
}
