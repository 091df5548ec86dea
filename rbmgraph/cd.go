package rbmgraph

import (
	"errors"
	"fmt"
	"math"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// mostStates bounds the values in an op's own rows, to 256 MB for each copy.
const mostStates = 1 << 26

// CD is contrastive divergence. The zero value is CD-1 as Hinton and
// Salakhutdinov run it: only the hidden states that drive a reconstruction are
// sampled. With SampleVisible and SampleStatistics it is RBMupdate of Bengio et
// al. (Algorithm 1). Chains and Exact bring it closer to maximum likelihood.
type CD struct {
	// Steps is the number of Gibbs steps. Zero means 1.
	Steps int
	// SampleVisible samples the reconstructions, in place of using their means.
	SampleVisible bool
	// SampleStatistics uses the sampled hidden states in the data's statistic,
	// in place of their means.
	SampleStatistics bool

	// Chains, unless zero, is the number of persistent chains that give the model's
	// statistic, in place of chains that start at the data. It needs SampleVisible.
	Chains int
	// Temperatures, above 1, runs each persistent chain at so many: parallel tempering.
	Temperatures int
	// Exact computes the model's statistic by enumerating the states of a side of
	// at most 16 binary units, which makes the rule exact maximum likelihood.
	Exact bool

	// Centre takes the batch's means off the visible and the hidden states. It
	// is for gradient descent: the biases' steps must make up for the weights',
	// which Adam's scaling of each would undo.
	Centre bool
	// Sparsity, unless zero, is the mean that each hidden unit is pulled towards,
	// with the strength SparsityCost. For that, zero means 1.
	Sparsity, SparsityCost float64
}

// Train adds one step of contrastive divergence on the data x to a graph:
//
//	ΔW ∝ ⟨v₀ h₀ᵀ⟩ − ⟨vₖ hₖᵀ⟩    Δb ∝ ⟨h₀⟩ − ⟨hₖ⟩    Δc ∝ ⟨v₀⟩ − ⟨vₖ⟩
//
// hidden is l.Output(g, x), which the caller may put to other uses too. The
// result is the visible units under the first sampled hidden states.
//
// Entries that [graph.Graph.MarkMissing] marks are drawn from the model, given
// the rest of their row. So the rule raises the probability of what is known.
// What x holds there should be a typical value, since it helps to start the chains.
func (cd CD) Train(g *graph.Graph, l *layers.Dense, x *graph.Node, hidden layers.Output) layers.Output {
	defer l.Scope(g)()
	if err := cd.Check(l); err != nil {
		g.Fail(err)
	}
	v0, gain := layers.State(g, l.Visible, x)
	if missing := g.Missing(x); missing != nil {
		v0, hidden = fillIn(g, l, v0, gain, missing)
	}
	data, model, reconstruction := cd.phases(g, l, v0, gain, hidden)
	if cd.Sparsity > 0 {
		data.h = cd.sparse(g, data.h, columnMeans(g, hidden.Mean))
	}
	if cd.Centre {
		descendCentred(g, l, data, model, columnMeans(g, v0), columnMeans(g, hidden.Mean))
	} else {
		descend(g, l, data, model)
	}
	if parametric, ok := l.Visible.(layers.Parametric); ok {
		parametric.Learn(g, reconstruction.Input, v0)
	}
	constrain(g, l)
	return reconstruction
}

func (cd CD) phases(g *graph.Graph, l *layers.Dense, v0, gain *graph.Node, hidden layers.Output) (data, model phase, reconstruction layers.Output) {
	if cd.Chains == 0 && !cd.Exact {
		c := cd.chain(g, l, v0, gain, hidden)
		return phase{v0, c.h0, g.Weigh}, phase{c.vk, c.hk, g.Weigh}, c.reconstruction
	}
	sampled := hidden.Sample(g)
	if data = (phase{v0, hidden.Mean, g.Weigh}); cd.SampleStatistics {
		data.h = sampled
	}
	reconstruction = layers.Respond(g, l.Visible, g.AffineTransposed(sampled, g.Param(l.Weights), g.Param(l.VisibleBias)))
	if cd.Exact {
		return data, expectation(g, l, v0), reconstruction
	}
	return data, cd.persistent(g, l, v0), reconstruction
}

// Check returns the reason why these settings cannot train the layer, or nil.
func (cd CD) Check(l *layers.Dense) error {
	if err := Check(l); err != nil {
		return err
	}
	_, documents := l.Visible.(layers.Counted)
	switch {
	case cd.Steps < 0:
		return fmt.Errorf("contrastive divergence has %d steps; expected 1 or more", cd.Steps)
	case cd.Chains < 0 || cd.Temperatures < 0:
		return fmt.Errorf("there are %d chains at %d temperatures; expected 0 or more", cd.Chains, cd.Temperatures)
	case cd.Exact && (cd.Chains > 0 || cd.Steps > 1 || cd.SampleVisible):
		return errors.New("exact maximum likelihood runs no chain; leave out the chains, the Gibbs steps and the sampling of visible units")
	case cd.Temperatures > 1 && cd.Chains == 0:
		return errors.New("parallel tempering needs persistent chains; give their number")
	case cd.Chains > 0 && !cd.SampleVisible:
		return errors.New("persistent chains stand for the model only if they sample its visible units; turn that on")
	case cd.Chains > 0 && documents:
		return errors.New("persistent chains have no document to take a length from; use plain contrastive divergence")
	case float64(cd.Chains)*float64(max(cd.Temperatures, 1))*float64(l.Inputs()+l.Outputs()) > mostStates:
		return fmt.Errorf("%d chains at %d temperatures need too much memory; use fewer", cd.Chains, max(cd.Temperatures, 1))
	case !(cd.Sparsity >= 0 && cd.Sparsity < 1 && cd.SparsityCost >= 0 && cd.SparsityCost < math.MaxFloat32):
		return fmt.Errorf("the sparsity is %g at a cost of %g; expected a mean between 0 and 1, and a cost above 0", cd.Sparsity, cd.SparsityCost)
	case cd.Sparsity == 0 && cd.SparsityCost > 0:
		return errors.New("there is a cost of sparsity, but no sparsity to aim at; give one, such as 0.05")
	case cd.Sparsity > 0 && !bounded(l.Hidden):
		return fmt.Errorf("a sparsity needs hidden units in [0, 1], and these are %s; use binary units", l.Hidden.Name())
	case cd.Exact:
		return checkExact(l)
	case cd.Temperatures > 1:
		return CheckModel(layers.Stack{l})
	}
	return nil
}
