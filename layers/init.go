package layers

import (
	"math"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// Init draws a layer's first weights, inputs x outputs, which arrive as zeros.
type Init func(weights graph.Matrix, noise graph.Noise)

// Normal draws from N(0, deviation²). Hinton and Salakhutdinov use 0.1.
func Normal(deviation float64) Init {
	return func(w graph.Matrix, noise graph.Noise) {
		noise.Normal(w.Data)
		kernel.Scale(w.Data, float32(deviation), w.Data)
	}
}

// Uniform draws from (−1/n, 1/n) for n inputs, as Bengio et al. do.
func Uniform(w graph.Matrix, noise graph.Noise) { uniform(w, noise, 1/float64(w.Rows)) }

// Glorot draws uniformly with the variance 2 / (inputs + outputs).
func Glorot(w graph.Matrix, noise graph.Noise) {
	uniform(w, noise, math.Sqrt(6/float64(w.Rows+w.Cols)))
}

// Zero leaves the weights at zero. Hidden units then come to differ only in an
// RBM whose statistics use sampled states.
func Zero(graph.Matrix, graph.Noise) {}

func uniform(w graph.Matrix, noise graph.Noise, limit float64) {
	noise.Uniform(w.Data)
	for i, u := range w.Data {
		w.Data[i] = (2*u - 1) * float32(limit)
	}
}
