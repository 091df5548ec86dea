package layers

// positional is a unit type whose units differ, so that the cost of a run of
// them depends on where it starts.
type positional interface {
	costFrom(first int, a, x []float32) float64
}

// PresentCost is [Units.Cost] of the units where missing is 0. It takes each run
// of them by itself, so a softmax must be missing as a whole.
func PresentCost(u Units, a, x, missing []float32) (cost float64) {
	for first := 0; first < len(a); first++ {
		end := first
		for end < len(a) && missing[end] == 0 {
			end++
		}
		if end == first {
			continue
		}
		if placed, ok := u.(positional); ok {
			cost += placed.costFrom(first, a[first:end], x[first:end])
		} else {
			cost += u.Cost(a[first:end], x[first:end])
		}
		first = end
	}
	return cost
}
