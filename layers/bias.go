package layers

// NeutralBias returns the total input that fresh units of a type start from.
func NeutralBias(u Units, size int) []float32 { return newBias("", u, size).Value.Data }

// BiasFor returns the total input that gives the units these mean states. It first
// moves each mean by the share caution towards a fresh unit's, since no finite
// input gives a mean at the end of the range.
func BiasFor(u Units, means []float32, caution float32) []float32 {
	bias := NeutralBias(u, len(means))
	wanted, mean, steps := make([]float32, len(bias)), make([]float32, len(bias)), make([]float32, len(bias))
	u.Mean(mean, bias)
	for j := range wanted {
		wanted[j], steps[j] = (1-caution)*means[j]+caution*mean[j], 0.1
	}
	// The cost is convex with the gradient mean − wanted, so steps that grow until they
	// overshoot, and then turn and halve, find its minimum for any unit type.
	for range 200 {
		for j := range bias {
			switch gap := wanted[j] - mean[j]; {
			case gap == 0:
				continue
			case (gap > 0) == (steps[j] > 0):
				steps[j] *= 1.2
			default:
				steps[j] *= -0.5
			}
			bias[j] += steps[j]
		}
		u.Mean(mean, bias)
	}
	return bias
}
