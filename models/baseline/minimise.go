package baseline

import (
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// minimise runs L-BFGS for at most so many evaluations of cost, which also fills
// in the gradient, and returns the best point that it saw.
func minimise(start []float64, evaluations int, cost func(at, gradient []float64) (float64, error)) ([]float64, error) {
	var (
		last, best    []float64
		value, lowest float64
		gradient      = make([]float64, len(start))
		failure       error
	)
	evaluate := func(at []float64) float64 {
		if failure == nil && !slices.Equal(at, last) {
			last = append(last[:0], at...)
			if value, failure = cost(at, gradient); best == nil || value < lowest {
				best, lowest = append(best[:0], at...), value
			}
		}
		return value
	}
	problem := optimize.Problem{
		Func:   evaluate,
		Grad:   func(dst, at []float64) { evaluate(at); copy(dst, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, failure },
	}
	settings := &optimize.Settings{
		FuncEvaluations: evaluations,
		Converger:       &optimize.FunctionConverge{Relative: 1e-7, Iterations: 5},
	}
	// Its own errors are line searches that float32's rounding ends near the minimum.
	_, _ = optimize.Minimize(problem, start, settings, &optimize.LBFGS{Store: 10, Linesearcher: &optimize.MoreThuente{}})
	return best, failure
}
