package trainers

import (
	"slices"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/trainers/optimize"
)

// splitTrained parts the parameters that the optimiser moves from the running statistics.
func splitTrained(program *graph.Program) (learned, statistics []*graph.Param) {
	for _, p := range program.Trained() {
		if p.Statistic {
			statistics = append(statistics, p)
		} else {
			learned = append(learned, p)
		}
	}
	return learned, statistics
}

// startOptimizer hides the running statistics, which are the problem's last blocks, from the optimiser.
func startOptimizer(o optimize.Optimizer, whole optimize.Problem, program *graph.Program) (_ optimize.Stepper, err error) {
	learned, statistics := splitTrained(program)
	if len(statistics) == 0 {
		return o.Start(whole)
	}
	first, rest := whole.Blocks[len(learned)].Offset, whole
	s := &withStatistics{values: whole.X[first:], direction: make([]float32, len(whole.X)-first)}
	rest.X, rest.Blocks = slices.Clip(whole.X[:first]), slices.Clip(whole.Blocks[:len(learned)])
	rest.Evaluate = func(sink optimize.Sink) (float64, error) {
		defer func() { s.evaluated = true }()
		return whole.Evaluate(func(b *optimize.Block, offset int, direction []float32) {
			if offset < first {
				sink(b, offset, direction)
			} else if !s.evaluated {
				copy(s.direction[offset-first:], direction)
			}
		})
	}
	s.Stepper, err = o.Start(rest)
	return s, err
}

// withStatistics follows the optimiser's step with that of the running statistics. Their
// direction is the step's first, since a line search goes on to try other weights.
type withStatistics struct {
	optimize.Stepper
	values, direction []float32
	evaluated         bool
}

func (s *withStatistics) Step(at optimize.Clock) (rate float64, err error) {
	s.evaluated = false
	if rate, err = s.Stepper.Step(at); err == nil && s.evaluated {
		kernel.AddScaled(s.values, s.values, -1, s.direction)
	}
	return rate, err
}
