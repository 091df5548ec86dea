package layers

import (
	"math"
	"slices"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// nearZero is where the closed forms cancel, and their series take over.
const nearZero = 0.01

// TruncatedExponential units have the density a·e^(a·x) / (e^a − 1) on [0, 1].
type TruncatedExponential struct{}

// Name implements [Units].
func (TruncatedExponential) Name() string { return "truncated-exponential" }

// Range implements [Units].
func (TruncatedExponential) Range() (low, high float64) { return 0, 1 }

// Mean is 1/(1 − e^−a) − 1/a.
func (TruncatedExponential) Mean(mean, inputs []float32) {
	for j, input := range inputs {
		if a := float64(input); math.Abs(a) < nearZero {
			mean[j] = float32(0.5 + a/12 - a*a*a/720)
		} else {
			mean[j] = float32(-1/math.Expm1(-a) - 1/a)
		}
	}
}

// Derivative is 1/a² − e^a/(e^a − 1)², which is even in a.
func (TruncatedExponential) Derivative(dst, grad, inputs, _ []float32) {
	for j, input := range inputs {
		if a := -math.Abs(float64(input)); a > -nearZero {
			dst[j] = grad[j] * float32(1.0/12-a*a/240)
		} else {
			e := math.Expm1(a)
			dst[j] = grad[j] * float32(1/(a*a)-(e+1)/(e*e))
		}
	}
}

// Sample is ln(1 − U·(1 − e^a)) / a, mirrored for positive a so that e^a cannot overflow.
func (TruncatedExponential) Sample(state, inputs, _ []float32, noise graph.Noise) {
	noise.Uniform(state)
	for j, input := range inputs {
		switch a, u := float64(input), float64(state[j]); {
		case a < 0:
			state[j] = float32(math.Log1p(u*math.Expm1(a)) / a)
		case a > 0:
			state[j] = float32(1 + math.Log1p((1-u)*math.Expm1(-a))/a)
		}
	}
}

// Cost is LogPartition(a) − a·x.
func (u TruncatedExponential) Cost(a, x []float32) float64 { return naturalCost(u, a, x) }

// LogPartition is Σ log((e^a − 1) / a).
func (TruncatedExponential) LogPartition(inputs []float32) float64 {
	total := 0.0
	for _, input := range inputs {
		if a := math.Abs(float64(input)); a != 0 {
			total += max(float64(input), 0) + math.Log(-math.Expm1(-a)/a)
		}
	}
	return total
}

// piecewise is a series in a² for |a| < 1, where a closed form's terms cancel in
// float32. Neither branch sees an input that would make it infinite.
func piecewise(g *graph.Graph, a *graph.Node, closed func(a *graph.Node) *graph.Node, whole func(a, series *graph.Node) *graph.Node, coefficients ...float64) *graph.Node {
	one := g.Constant(1)
	near := g.Less(g.Abs(a), one)
	small, series := g.Where(near, a, one), g.Constant(0)
	square := g.Mul(small, small)
	for _, coefficient := range slices.Backward(coefficients) {
		series = g.Shift(g.Mul(series, square), coefficient)
	}
	return g.Where(near, whole(small, series), closed(g.Where(near, one, a)))
}

func (TruncatedExponential) meanOf(g *graph.Graph, a *graph.Node) *graph.Node {
	return piecewise(g, a, func(a *graph.Node) *graph.Node {
		return g.Sub(g.Pow(g.Sub(g.Constant(1), g.Exp(g.Clip(g.Scale(a, -1), math.Inf(-1), 80))), -1), g.Pow(a, -1))
	}, func(a, series *graph.Node) *graph.Node { return g.Shift(g.Mul(a, series), 0.5) }, 1./12, -1./720, 1./30240, -1./1209600)
}

func (TruncatedExponential) sampleOf(g *graph.Graph, a, _ *graph.Node) *graph.Node {
	falling, rising, draw := g.Clip(g.Scale(g.Abs(a), -1), math.Inf(-1), -nearZero), g.Less(g.Constant(0), a), g.Uniform(a)
	mirrored := func(x *graph.Node) *graph.Node { return g.Where(rising, g.Sub(g.Constant(1), x), x) }
	return mirrored(g.Clip(g.Div(g.Log(g.Shift(g.Mul(mirrored(draw), g.Shift(g.Exp(falling), -1)), 1)), falling), 0, 1))
}

func (TruncatedExponential) partitionOf(g *graph.Graph, a *graph.Node) *graph.Node {
	return piecewise(g, a, func(a *graph.Node) *graph.Node {
		return g.Add(g.Activate(graph.Rectify, a), g.Log(g.Div(g.Sub(g.Constant(1), g.Exp(g.Scale(g.Abs(a), -1))), g.Abs(a))))
	}, func(a, series *graph.Node) *graph.Node { return g.Add(g.Scale(a, 0.5), series) }, 0, 1./24, -1./2880, 1./181440, -1./9676800)
}

func (u TruncatedExponential) costOf(g *graph.Graph, a, x *graph.Node) *graph.Node {
	return naturalCostOf(g, u, a, x)
}

// naturalCost is −log p(x | a) where the base is 1.
func naturalCost(u Units, a, x []float32) float64 { return u.LogPartition(a) - kernel.Dot(a, x) }
