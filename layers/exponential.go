package layers

import (
	"fmt"
	"math"

	"github.com/strata/strata/graph"
)

// leastRate is how far below zero an exponential unit's input has to stay. It
// caps the mean at 100.
const leastRate = 0.01

// Exponential units have the density −a·e^(a·x) on [0, ∞), which exists only for
// a < 0. An RBM's weights are kept where that holds. Elsewhere an input above
// −0.01 counts as −0.01, and the cost goes on linearly to push it back.
type Exponential struct{}

// Name implements [Units].
func (Exponential) Name() string { return "exponential" }

// Range implements [Units].
func (Exponential) Range() (low, high float64) { return 0, math.Inf(1) }

// Refuse implements [Restricted].
func (Exponential) Refuse(at Place) error {
	if at.Opposite == nil {
		return nil
	}
	if low, high := at.Opposite.Range(); low < 0 || high > 1 {
		return fmt.Errorf("exponential units cannot face %s units in an RBM: their input must stay negative, and only states "+
			"in [0, 1] can promise that; use binary or truncated-exponential units on one side", at.Opposite.Name())
	}
	return nil
}

// Mean is −1/a.
func (Exponential) Mean(mean, a []float32) {
	for j := range a {
		mean[j] = -1 / min(a[j], -leastRate)
	}
}

// Derivative is 1/a².
func (Exponential) Derivative(dst, grad, a, mean []float32) {
	for j := range a {
		dst[j] = 0
		if a[j] <= -leastRate {
			dst[j] = grad[j] * mean[j] * mean[j]
		}
	}
}

// Sample is ln(1 − U) / a.
func (Exponential) Sample(state, _, mean []float32, noise graph.Noise) {
	noise.Uniform(state)
	for j, u := range state {
		state[j] = -mean[j] * float32(math.Log1p(-float64(u)))
	}
}

// Cost is Σ −log(−a) − a·x.
func (u Exponential) Cost(a, x []float32) float64 { return naturalCost(u, a, x) }

// LogPartition is Σ −log(−a).
func (Exponential) LogPartition(a []float32) float64 {
	total := 0.0
	for _, value := range a {
		valid := min(float64(value), -leastRate)
		total += -math.Log(-valid) + (float64(value)-valid)/leastRate
	}
	return total
}

// InitialBias gives a mean of 1.
func (Exponential) InitialBias() float32 { return -1 }

// Project enforces bias + Σ max(0, w) ≤ −0.01. The nearest such point takes one
// amount from the bias and from every positive weight, stopping each at zero.
func (Exponential) Project(bias *float32, weights []float32) bool {
	var amount float32
	for {
		excess, shares := *bias+leastRate, float32(1)
		for _, w := range weights {
			if w > amount {
				excess, shares = excess+w, shares+1
			}
		}
		if !(excess/shares > amount) {
			break
		}
		amount = excess / shares
	}
	if amount == 0 {
		return false
	}
	*bias -= amount
	for i, w := range weights {
		weights[i] = min(w, max(w-amount, 0))
	}
	return true
}

func (Exponential) meanOf(g *graph.Graph, a *graph.Node) *graph.Node {
	return g.Div(g.Constant(-1), g.Clip(a, math.Inf(-1), -leastRate))
}

func (Exponential) sampleOf(g *graph.Graph, a, mean *graph.Node) *graph.Node {
	return g.Scale(g.Mul(mean, g.Log(g.Sub(g.Constant(1), g.Uniform(a)))), -1)
}

func (Exponential) partitionOf(g *graph.Graph, a *graph.Node) *graph.Node {
	valid := g.Clip(a, math.Inf(-1), -leastRate)
	return g.Sub(g.Scale(g.Sub(a, valid), 1/leastRate), g.Log(g.Scale(valid, -1)))
}

func (u Exponential) costOf(g *graph.Graph, a, x *graph.Node) *graph.Node {
	return naturalCostOf(g, u, a, x)
}
