package layout

import (
	"math/rand/v2"
	"testing"
)

func (s *system) costOf(values []int) (cost int, feasible bool) {
	for _, c := range s.constraints {
		if values[c.head]-values[c.tail] < c.gap {
			return 0, false
		}
		cost += c.weight * (values[c.head] - values[c.tail])
	}
	return cost, true
}

func TestSimplexFindsTheOptimumOfEnumeration(t *testing.T) {
	const variables, span = 5, 9 // four gaps of at most 2 fit
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 60 {
		s := &system{variables: variables}
		for range 7 {
			tail := random.IntN(variables - 1)
			s.apart(tail, tail+1+random.IntN(variables-1-tail), random.IntN(5)-2, random.IntN(5))
		}
		best, values := 1<<30, make([]int, variables)
		for code := range span * span * span * span * span {
			for i := range values {
				values[i], code = code%span, code/span
			}
			if cost, feasible := s.costOf(values); feasible {
				best = min(best, cost)
			}
		}
		if cost, feasible := s.costOf(s.solve()); !feasible || cost != best {
			t.Fatalf("trial %d: cost %d (feasible: %v), but the optimum is %d for %v", trial, cost, feasible, best, s.constraints)
		}
	}
}
