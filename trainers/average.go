package trainers

import "github.com/strata/strata/internal/kernel"

// averaging keeps a running mean of the weights, which forgets at a rate that falls
// with the step t (Shamir and Zhang 2013):
//
//	w̄ ← w̄ + (w − w̄) · min(1, 1 / (Average·t))
//
// The hooks between its two see the mean after each epoch, and the stage ends on it.
func averaging(l *loop) (swapIn, swapOut hook) {
	if l.stage.Schedule.Average == 0 {
		return hook{}, hook{}
	}
	mean := make([]float32, len(l.weights))
	l.Vectors["average"] = mean
	update := func() error {
		if !l.group.synchronises(l.Steps) {
			return nil
		}
		// Where processes synchronise only now and then, their weights count for all the steps since.
		share := float32(min(1, float64(l.group.stepsApart(l.Steps))/(l.stage.Schedule.Average*float64(l.Steps))))
		kernel.ParallelValues(len(mean), func(first, end int) {
			kernel.Scale(mean[first:end], 1-share, mean[first:end])
			kernel.AddScaled(mean[first:end], mean[first:end], share, l.weights[first:end])
		})
		return nil
	}
	swap := func() error {
		for i := range mean {
			mean[i], l.weights[i] = l.weights[i], mean[i]
		}
		return nil
	}
	return hook{afterStep: update, afterEpoch: swap, onEnd: swap}, hook{afterEpoch: swap}
}
