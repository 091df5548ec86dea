package layers

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// Binary units are 1 with probability sigmoid(a), and otherwise 0. Data between
// 0 and 1 counts as such a probability.
type Binary struct{}

// Name implements [Units].
func (Binary) Name() string { return "binary" }

// Range implements [Units].
func (Binary) Range() (low, high float64) { return 0, 1 }

// Activation implements [Fused].
func (Binary) Activation() graph.Activation { return graph.Sigmoid }

// Mean is 1 / (1 + e^−a).
func (Binary) Mean(mean, a []float32) { kernel.Activate(kernel.Sigmoid, mean, a) }

// Derivative is mean · (1 − mean).
func (Binary) Derivative(dst, grad, _, mean []float32) { kernel.Slope(kernel.Sigmoid, dst, grad, mean) }

// Sample is 1 where a uniform number falls below the mean.
func (Binary) Sample(state, _, mean []float32, noise graph.Noise) {
	noise.Uniform(state)
	kernel.Below(state, state, mean)
}

// Cost is the cross-entropy Σ log(1 + e^a) − a·x.
func (Binary) Cost(a, x []float32) float64 { return kernel.LogisticCost(a, x) }

// LogPartition is Σ log(1 + e^a).
func (Binary) LogPartition(a []float32) float64 { return kernel.LogisticCost(a, nil) }

func (Binary) meanOf(g *graph.Graph, a *graph.Node) *graph.Node { return g.Activate(graph.Sigmoid, a) }

func (Binary) sampleOf(g *graph.Graph, a, mean *graph.Node) *graph.Node {
	return g.Less(g.Uniform(a), mean)
}

func (Binary) partitionOf(g *graph.Graph, a *graph.Node) *graph.Node { return g.Softplus(a) }

func (u Binary) costOf(g *graph.Graph, a, x *graph.Node) *graph.Node {
	return naturalCostOf(g, u, a, x)
}
