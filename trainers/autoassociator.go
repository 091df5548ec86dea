package trainers

import (
	"fmt"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// Autoassociator trains a layer to reconstruct its input through its own
// transposed weights, under the cost of the input's unit type. The zero value is
// Algorithm 3 of Bengio et al. (2007).
type Autoassociator struct {
	// Corruption and Noise make it a denoising one (Vincent et al. 2008). In
	// training, each input is dropped with the probability Corruption, as by
	// [graph.Graph.Dropout], and gets normal noise of the deviation Noise.
	Corruption, Noise float64
	// Contraction times the squared norm of the hidden means' Jacobian for the
	// input joins the cost (Rifai et al. 2011).
	Contraction float64
}

// Train implements [Method].
func (m Autoassociator) Train(g *graph.Graph, l *layers.Dense, x *graph.Node) layers.Output {
	defer l.Scope(g)()
	if m.Contraction < 0 || !kernel.Finite(m.Contraction) {
		g.Fail(fmt.Errorf("the contraction is %g; expected 0 or more", m.Contraction))
	}
	hidden := l.Output(g, x)
	code := hidden
	if corrupted := corrupt(g, l.Visible, x, m.Corruption, m.Noise); corrupted != x {
		code = l.Output(g, corrupted)
	}
	reconstruction := l.Tied(l.Name+" down").Output(g, code.Mean)
	minimizeByPlace(g, l, layers.CrossEntropy().Report(g, reconstruction, x))
	if m.Contraction > 0 {
		norm := g.Mean(squaredJacobian(g, l, hidden))
		g.Report("jacobian", norm)
		minimizeByPlace(g, l, g.Scale(norm, m.Contraction))
	}
	reconstructionError().Report(g, reconstruction, x)
	if units, ok := l.Visible.(layers.Parametric); ok {
		state, _ := layers.State(g, l.Visible, x)
		if missing := g.Missing(x); missing != nil {
			g.MarkMissing(state, missing)
		}
		units.Learn(g, reconstruction.Input, state)
	}
	return hidden
}

// minimizeByPlace averages a cost over a window's places, so that one rate suits every kind of layer.
func minimizeByPlace(g *graph.Graph, l *layers.Dense, cost *graph.Node) {
	if l.Places() > 1 {
		cost = g.Scale(cost, 1/float64(l.Places()))
	}
	g.Minimize(cost)
}

// squaredJacobian returns, for each row and hidden unit j, Σᵢ (∂hⱼ/∂vᵢ)² = h′ⱼ² Σᵢ Wᵢⱼ².
func squaredJacobian(g *graph.Graph, l *layers.Dense, hidden layers.Output) *graph.Node {
	rows, _ := graph.Dims(hidden.Mean)
	w, h := g.Param(l.Weights), hidden.Mean
	squares := g.Mul(w, w)
	norms := g.SumRows(squares)
	if l.Kind == layers.Conv { // the weights that meet padding do not count
		norms = g.Convolve(l.Window, g.Broadcast(g.Constant(1), 1, l.Inputs()), squares, nil)
	}
	norms = g.Repeat(norms, rows)
	fused, ok := l.Hidden.(layers.Fused)
	if !ok {
		g.Fail(fmt.Errorf("contraction needs binary, gaussian or rectified hidden units, but these are %s", l.Hidden.Name()))
	}
	switch fused.Activation() {
	case graph.Sigmoid:
		slope := g.Sub(h, g.Mul(h, h))
		return g.Mul(norms, g.Mul(slope, slope))
	case graph.Rectify:
		return g.Where(h, norms, g.Scale(norms, 0))
	}
	return norms
}
