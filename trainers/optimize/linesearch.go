package optimize

import (
	"math"

	"github.com/strata/strata/internal/kernel"
)

// The line search ends at the strong Wolfe conditions:
//
//	f(t) ≤ f(0) + sufficientDecrease·t·f′(0)  and  |f′(t)| ≤ curvature·|f′(0)|
const (
	sufficientDecrease = 0.05
	curvature          = 0.1
	mostEvaluations    = 20
	mostExtrapolation  = 3   // times the step
	bracketMargin      = 0.1 // of the bracket, kept from its ends
)

// point is the cost and its slope at a step along a line.
type point struct{ step, cost, slope float64 }

func (p point) finite() bool { return kernel.Finite(p.cost) && kernel.Finite(p.slope) }

// searchLine looks for a point that meets the conditions, which is then the one
// evaluated last. Failing that, it returns the lowest point that it saw.
func searchLine(evaluate func(step float64) point, start point, step float64) (found point, ok bool) {
	best, before, low := start, start, start
	var high point // once its step is set, a minimum lies between low and high
	for range mostEvaluations {
		p := evaluate(step)
		if !p.finite() {
			step = (low.step + step) / 2
			continue
		}
		if p.cost < best.cost {
			best = p
		}
		decreased := p.cost <= start.cost+sufficientDecrease*p.step*start.slope
		switch {
		case decreased && math.Abs(p.slope) <= -curvature*start.slope:
			return p, true
		case !decreased || p.slope > 0:
			high = p
		default:
			before, low = low, p
		}
		if high.step == 0 {
			step = extrapolate(before, low)
		} else {
			step = interpolate(low, high, start.cost)
		}
	}
	return best, false
}

func extrapolate(before, last point) float64 {
	farthest := mostExtrapolation * last.step
	step := cubicMinimum(before, last)
	if !(step > 0 && step < farthest) {
		return farthest
	}
	return max(step, last.step+bracketMargin*(last.step-before.step))
}

func interpolate(low, high point, startCost float64) float64 {
	width := high.step - low.step
	step := cubicMinimum(low, high)
	if high.cost > startCost { // so far up that its slope says little: fit a parabola without it
		step = low.step - low.slope*width*width/(2*(high.cost-low.cost-low.slope*width))
	}
	if !kernel.Finite(step) {
		return low.step + width/2
	}
	return min(max(step, low.step+bracketMargin*width), high.step-bracketMargin*width)
}

// cubicMinimum minimises the cubic through two points with their slopes, for
// a.step < b.step (Nocedal and Wright, equation 3.59). It is NaN where there is no minimum.
func cubicMinimum(a, b point) float64 {
	d1 := a.slope + b.slope - 3*(a.cost-b.cost)/(a.step-b.step)
	d2 := math.Sqrt(d1*d1 - a.slope*b.slope)
	return b.step - (b.step-a.step)*(b.slope+d2-d1)/(b.slope-a.slope+2*d2)
}
