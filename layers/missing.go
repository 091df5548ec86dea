package layers

// positional is a unit type whose units differ, so that the cost of a run of
// them depends on where it starts.
type positional interface {
	costFrom(first int, a, x []float32) float64
}

// presentCost adds up the costs of the runs of units that are not missing.
func presentCost(u Units, a, x, missing []float32) (cost float64) {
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
