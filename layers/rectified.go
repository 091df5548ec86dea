package layers

import (
	"errors"
	"math"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// Rectified units are max(0, a), and noisy in an RBM (Nair and Hinton 2010).
// They only approximate a distribution, so they cannot model data.
type Rectified struct{}

// Name implements [Units].
func (Rectified) Name() string { return "rectified" }

// Range implements [Units].
func (Rectified) Range() (low, high float64) { return 0, math.Inf(1) }

// Refuse implements [Restricted].
func (Rectified) Refuse(at Place) error {
	if !at.Hidden {
		return errors.New("rectified units cannot model data, since they give it no probability; use gaussian or exponential units")
	}
	return nil
}

// Activation implements [Fused].
func (Rectified) Activation() graph.Activation { return graph.Rectify }

// Mean is max(0, a).
func (Rectified) Mean(mean, a []float32) { kernel.Activate(kernel.Rectify, mean, a) }

// Derivative is 1 where a is positive.
func (Rectified) Derivative(dst, grad, _, mean []float32) {
	kernel.Slope(kernel.Rectify, dst, grad, mean)
}

// Sample is max(0, a + N(0, sigmoid(a))).
func (Rectified) Sample(state, a, _ []float32, noise graph.Noise) {
	noise.Normal(state)
	const scratchSize = 512
	var variance [scratchSize]float32
	for j := range a {
		if j%scratchSize == 0 {
			run := a[j:min(j+scratchSize, len(a))]
			kernel.Activate(kernel.Sigmoid, variance[:len(run)], run)
		}
		state[j] = max(0, a[j]+state[j]*float32(math.Sqrt(float64(variance[j%scratchSize]))))
	}
}

// Cost is Σ (max(0, a)² + x²)/2 − a·x, which is the squared error over 2 where a
// is positive. It serves a layer that reconstructs rectified units below it.
func (u Rectified) Cost(a, x []float32) float64 { return naturalCost(u, a, x) + kernel.Dot(x, x)/2 }

// LogPartition is Σ max(0, a)² / 2.
func (Rectified) LogPartition(a []float32) float64 {
	total := 0.0
	for _, value := range a {
		total += float64(max(value, 0)) * float64(value) / 2
	}
	return total
}

func (Rectified) meanOf(g *graph.Graph, a *graph.Node) *graph.Node {
	return g.Activate(graph.Rectify, a)
}

func (u Rectified) sampleOf(g *graph.Graph, a, _ *graph.Node) *graph.Node {
	return u.meanOf(g, g.Add(a, g.Mul(g.Normal(a), g.Sqrt(g.Activate(graph.Sigmoid, a)))))
}

func (u Rectified) partitionOf(g *graph.Graph, a *graph.Node) *graph.Node {
	return g.Scale(g.Mul(u.meanOf(g, a), a), 0.5)
}

func (u Rectified) costOf(g *graph.Graph, a, x *graph.Node) *graph.Node {
	return g.Add(naturalCostOf(g, u, a, x), g.Scale(g.Mul(x, x), 0.5))
}
