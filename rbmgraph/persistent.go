package rbmgraph

import (
	"fmt"
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// fromModel stands in for the CD op where the model's statistic does not depend on the batch.
func (cd CD) fromModel(g *graph.Graph, l *layers.Dense, _ *graph.Node, hidden layers.Output) (h0 *graph.Node, model phase, reconstruction layers.Output) {
	h0 = hidden.Sample(g)
	reconstruction = layers.Respond(g, l.Visible, l.Tied(l.Name).Up(g, h0))
	batch, _ := graph.Dims(h0)
	if cd.Exact {
		return h0, expectation(g, l, batch), reconstruction
	}
	return h0, cd.persistent(g, l, batch), reconstruction
}

// modelPhase adds an op whose rows stand for the model. Its results are the layer's visible
// states, the hidden means given those, and each row's share. run makes the shares add up to 1.
func modelPhase(g *graph.Graph, l *layers.Dense, batch int, op graph.Compound, run func(m *rbm, out []graph.Matrix, draws graph.Draws)) phase {
	var weights []*graph.Node
	if g.Has(dataset.Weight) {
		weights = append(weights, g.Input(dataset.Weight))
	}
	op.Results = []graph.CompoundResult{{Name: "model's states", Cols: l.Inputs()}, {Name: "model's means", Cols: l.Outputs()}, {Name: "shares", Cols: 1}}
	r := apply(g, l, op, func(m *rbm, out, weights []graph.Matrix, draws graph.Draws) {
		run(m, out, draws)
		shares, total := out[2].Data, float32(batch)
		if len(weights) > 0 {
			total = float32(kernel.Sum(weights[0].Data))
		}
		kernel.Scale(shares, total, shares)
	}, weights...)
	v, h, shares := r[0], r[1], r[2]
	return phase{v, h, func(x *graph.Node) *graph.Node { return g.ScaleRows(x, shares) }}
}

// persistent adds the op that moves the persistent chains on (Tieleman 2008).
// Only directions depend on it, so validation leaves the chains where they are.
func (cd CD) persistent(g *graph.Graph, l *layers.Dense, batch int) phase {
	levels, steps := max(cd.Temperatures, 1), max(cd.Steps, 1)
	op := graph.Compound{
		Name:  fmt.Sprintf("PCD-%d", steps),
		Steps: []string{"h from the last step", fmt.Sprintf("%d × { v ~ p(v | h), h ~ p(h | v) }", steps)},
		Rows:  cd.Chains, State: graph.NewWeights(l.Name+".chains", levels*cd.Chains, l.Outputs()),
	}
	if levels > 1 {
		op.Steps = append(op.Steps, fmt.Sprintf("swap among %d temperatures", levels))
	}
	var c *chains
	return modelPhase(g, l, batch, op, func(m *rbm, out []graph.Matrix, draws graph.Draws) {
		v, h, shares, state := out[0], out[1], out[2].Data, out[3]
		if c == nil {
			c = newChains(m, state.Rows)
			c.beta, c.widths = ladder(levels, cd.Chains), widths(m)
		}
		c.h.state, c.noise, c.turn, m.product.BF16 = state, draws.Own, 0, draws.Precision() == graph.BF16
		for range steps {
			c.sampleVisible()
			c.sampleHidden()
		}
		copy(v.Data, c.v.state.Data)
		copy(h.Data, c.h.mean.Data)
		for i := range shares {
			shares[i] = 1 / float32(cd.Chains)
		}
		if levels > 1 {
			c.swap(levels)
		}
	})
}

// ladder gives the rows evenly spaced inverse temperatures, from 1 down to 1/levels.
func ladder(levels, each int) (beta []float32) {
	for i := 0; levels > 1 && i < levels*each; i++ {
		beta = append(beta, 1-float32(i/each)/float32(levels))
	}
	return beta
}

// swap offers each pair of neighbouring temperatures to trade states, by the
// Metropolis rule (Desjardins et al. 2010). The next step redraws the visible ones.
func (c *chains) swap(levels int) {
	h, each := c.h, len(c.beta)/levels
	// harmony is the derivative of a state's log probability by beta.
	harmony := func(i int) float64 {
		return c.visibleGain(i) + (kernel.Dot(h.state.Row(i), h.input.Row(i))-kernel.Dot(h.state.Row(i), c.hiddenBase))/float64(c.beta[i])
	}
	uniform := make([]float32, levels)
	for chain := range each {
		c.noise(chain).Named("swap").Uniform(uniform)
		hotter := harmony(chain + (levels-1)*each)
		for level := levels - 2; level >= 0; level-- {
			cold, hot := chain+level*each, chain+(level+1)*each
			colder := harmony(cold)
			if math.Log(float64(uniform[level])) >= float64(c.beta[cold]-c.beta[hot])*(hotter-colder) {
				hotter = colder
				continue
			}
			a, b := h.state.Row(cold), h.state.Row(hot)
			for j := range a {
				a[j], b[j] = b[j], a[j]
			}
		}
	}
}
