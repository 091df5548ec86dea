package layers

import (
	"math"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// Gaussian units are normal with mean a and variance 1.
type Gaussian struct{}

// Linear is [Gaussian] under the name that the papers give a code layer.
type Linear struct{ Gaussian }

// Name implements [Units].
func (Linear) Name() string { return "linear" }

// Name implements [Units].
func (Gaussian) Name() string { return "gaussian" }

// Range implements [Units].
func (Gaussian) Range() (low, high float64) { return math.Inf(-1), math.Inf(1) }

// Activation implements [Fused].
func (Gaussian) Activation() graph.Activation { return graph.Identity }

// Mean is a.
func (Gaussian) Mean(mean, a []float32) { copy(mean, a) }

// Derivative is 1.
func (Gaussian) Derivative(dst, grad, _, _ []float32) { copy(dst, grad) }

// Sample is a + N(0, 1).
func (Gaussian) Sample(state, a, _ []float32, noise graph.Noise) {
	noise.Normal(state)
	kernel.AddScaled(state, state, 1, a)
}

// Cost is Σ ((x − a)² + log 2π) / 2.
func (Gaussian) Cost(a, x []float32) float64 {
	return (kernel.SquaredDistance(a, x) + float64(len(a))*math.Log(2*math.Pi)) / 2
}

// LogPartition is Σ a² / 2, over the standard normal density as the base.
func (Gaussian) LogPartition(a []float32) float64 { return kernel.Dot(a, a) / 2 }

func (Gaussian) meanOf(_ *graph.Graph, a *graph.Node) *graph.Node { return a }

func (Gaussian) sampleOf(g *graph.Graph, a, _ *graph.Node) *graph.Node { return g.Add(a, g.Normal(a)) }

func (Gaussian) partitionOf(g *graph.Graph, a *graph.Node) *graph.Node {
	return g.Scale(g.Mul(a, a), 0.5)
}

func (Gaussian) costOf(g *graph.Graph, a, x *graph.Node) *graph.Node {
	return g.Scale(g.Shift(g.Pow(g.Sub(x, a), 2), math.Log(2*math.Pi)), 0.5)
}
