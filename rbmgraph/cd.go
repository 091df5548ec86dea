package rbmgraph

import (
	"fmt"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// CD is contrastive divergence. The zero value is CD-1 as Hinton and
// Salakhutdinov run it: only the hidden states that drive a reconstruction are
// sampled. With both options set it is RBMupdate of Bengio et al. (Algorithm 1).
type CD struct {
	// Steps is the number of Gibbs steps. Zero means 1.
	Steps int
	// SampleVisible samples the reconstructions, in place of using their means.
	SampleVisible bool
	// SampleStatistics uses the sampled hidden states in the data's statistic,
	// in place of their means.
	SampleStatistics bool
}

// Train adds one step of contrastive divergence on the data x to a graph:
//
//	ΔW ∝ ⟨v₀ h₀ᵀ⟩ − ⟨vₖ hₖᵀ⟩    Δb ∝ ⟨h₀⟩ − ⟨hₖ⟩    Δc ∝ ⟨v₀⟩ − ⟨vₖ⟩
//
// hidden is l.Output(g, x), which the caller may put to other uses too. The
// result is the visible units under the first sampled hidden states.
func (cd CD) Train(g *graph.Graph, l *layers.Dense, x *graph.Node, hidden layers.Output) layers.Output {
	defer l.Scope(g)()
	if err := Check(l); err != nil {
		g.Fail(err)
	}
	if cd.Steps < 0 {
		g.Fail(fmt.Errorf("contrastive divergence has %d steps; expected 1 or more", cd.Steps))
	}
	v0, gain := layers.State(g, l.Visible, x)
	c := cd.chain(g, l, v0, gain, hidden)

	// The statistics stay outside the op, so that the compiler can fuse both
	// products with the update and no gradient is ever stored.
	rows, _ := graph.Dims(x)
	h0, hk := g.Weigh(c.h0), g.Weigh(c.hk)
	descend := func(p *graph.Param, data, model *graph.Node) {
		g.Descend(p, g.Scale(g.Sub(model, data), 1/float64(rows)))
	}
	descend(l.Weights, g.Outer(v0, h0), g.Outer(c.vk, hk))
	descend(l.Bias, g.SumRows(h0), g.SumRows(hk))
	descend(l.VisibleBias, g.SumRows(g.Weigh(v0)), g.SumRows(g.Weigh(c.vk)))
	if parametric, ok := l.Visible.(layers.Parametric); ok {
		parametric.Learn(g, c.reconstruction.Input, v0)
	}
	constrain(g, l)
	return c.reconstruction
}
