package layers

import (
	"math"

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

// naturalCost is −log p(x | a) where the base is 1.
func naturalCost(u Units, a, x []float32) float64 { return u.LogPartition(a) - kernel.Dot(a, x) }
