package layers

import (
	"errors"
	"math"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// leastDeviation keeps the state of a column that is constant, or that the
// hidden units can copy, from growing without bound.
const leastDeviation = 0.05

// LearnedGaussian units are normal with mean σ·a and a standard deviation σ of
// their own, which pretraining learns. Their state is x/σ, as in the energy of
// Hinton and Salakhutdinov's supplement. σ starts at 1 and stays above 0.05.
type LearnedGaussian struct {
	Gaussian
	logDeviation *graph.Param
}

// Name implements [Units].
func (LearnedGaussian) Name() string { return "learned-gaussian" }

// Refuse implements [Restricted].
func (LearnedGaussian) Refuse(at Place) error {
	if at.Hidden {
		return errors.New("learned-gaussian units cannot be hidden: no data fixes their scale, which the weights already set; use gaussian units")
	}
	return nil
}

// Bind implements [Parametric].
func (LearnedGaussian) Bind(name string, size int) Units {
	return LearnedGaussian{logDeviation: graph.NewBias(name+".log_deviation", size)}
}

// Params returns log σ.
func (u LearnedGaussian) Params() []*graph.Param {
	if u.logDeviation == nil {
		return nil
	}
	return []*graph.Param{u.logDeviation}
}

// Cost is the unit Gaussian's cost of the state, plus Σ log σ.
func (u LearnedGaussian) Cost(a, x []float32) float64 { return u.costFrom(0, a, x) }

func (u LearnedGaussian) costFrom(first int, a, x []float32) float64 {
	cost := u.Gaussian.Cost(a, x)
	for _, p := range u.Params() {
		cost += kernel.Sum(p.Value.Data[first : first+len(a)])
	}
	return cost
}

func (u LearnedGaussian) costOf(g *graph.Graph, a, x *graph.Node) *graph.Node {
	return u.plusLogDeviation(g, u.Gaussian.costOf(g, a, x))
}

func (u LearnedGaussian) plusLogDeviation(g *graph.Graph, costs *graph.Node) *graph.Node {
	for _, p := range u.Params() {
		costs = g.Add(costs, g.Param(p))
	}
	return costs
}

// State is x / σ.
func (u LearnedGaussian) State(g *graph.Graph, x *graph.Node) (state, gain *graph.Node) {
	return u.timesDeviation(g, x, -1), nil
}

// Data is σ · state.
func (u LearnedGaussian) Data(g *graph.Graph, state *graph.Node) *graph.Node {
	return u.timesDeviation(g, state, 1)
}

func (u LearnedGaussian) timesDeviation(g *graph.Graph, x *graph.Node, power float64) *graph.Node {
	return g.Mul(x, g.Exp(g.Scale(g.StopGradient(g.Param(u.logDeviation)), power)))
}

// Learn follows ∂(−log p)/∂log σ = 1 − ⟨s·(s − a)⟩ for the state s. The 1 is the
// model's own expectation, so no chain has to estimate it.
func (u LearnedGaussian) Learn(g *graph.Graph, a, state *graph.Node) { u.learn(g, a, state, nil) }

// learn spares those of a mixed layer's parts that have no σ.
func (u LearnedGaussian) learn(g *graph.Graph, a, state *graph.Node, parts []Part) {
	rows, _ := graph.Dims(state)
	slopes := g.Apply(byRow("1 − s·(s − a)", state, func(i int, out graph.Matrix, in []graph.Matrix, _ graph.Draws) {
		slope, a := out.Row(i), in[1].Row(i)
		for j, s := range in[0].Row(i) {
			slope[j] = 1 - s*(s-a[j])
		}
		for s := range spans(parts) {
			if !s.learnsDeviation() {
				clear(s.of(slope))
			}
		}
	}), state, a)
	if missing := g.Missing(state); missing != nil {
		slopes = g.Where(missing, g.Scale(slopes, 0), slopes)
	}
	g.Descend(u.logDeviation, g.Scale(g.SumRows(g.Weigh(slopes)), 1/float64(rows)))
	g.Constrain(func() {
		for j, value := range u.logDeviation.Value.Data {
			u.logDeviation.Value.Data[j] = max(value, float32(math.Log(leastDeviation)))
		}
	})
}
