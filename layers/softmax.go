package layers

import (
	"errors"
	"math"

	"github.com/strata/strata/graph"
)

// mostDraws bounds the work of sampling one document.
const mostDraws = 1 << 20

// Softmax units model a document's word counts, as in the supplement to Hinton
// and Salakhutdinov. The state is the counts divided by their total N, and the
// upward input is N times that.
type Softmax struct{ Categorical }

// Name implements [Units].
func (Softmax) Name() string { return "softmax" }

// Range is that of the counts.
func (Softmax) Range() (low, high float64) { return 0, math.Inf(1) }

func (Softmax) checkRow([]float32) error { return nil }

// Refuse implements [Restricted].
func (u Softmax) Refuse(at Place) error {
	if at.Hidden {
		return errors.New("softmax units cannot be hidden: they need a document's length, which only data has; use binary units")
	}
	return u.Categorical.Refuse(at)
}

// State gives word frequencies, and N as the gain. An empty document has equal frequencies.
func (Softmax) State(g *graph.Graph, x *graph.Node) (state, gain *graph.Node) {
	_, cols := graph.Dims(x)
	gain = g.SumColumns(x)
	some := g.Less(g.Constant(0), gain)
	frequencies := g.Mul(x, g.Pow(g.Where(some, gain, g.Constant(1)), -1))
	return g.StopGradient(g.Where(some, frequencies, g.Constant(1/float32(cols)))), gain
}

// Data leaves frequencies as they are.
func (Softmax) Data(_ *graph.Graph, state *graph.Node) *graph.Node { return state }

// SampleAverage draws a document of that many words.
func (Softmax) SampleAverage(state, mean []float32, draws int, noise graph.Noise) {
	averageOfChoices(state, mean, min(max(draws, 1), mostDraws), noise)
}
