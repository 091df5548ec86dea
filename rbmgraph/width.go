package rbmgraph

import (
	"math"

	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// width is a Gaussian visible unit whose variance grows as beta falls. If it
// stayed 1, chains would settle early in the mode nearest the base, however
// little that weighs in the end.
type width struct {
	unit int
	// precision is 1 / variance where beta is 0.
	precision float64
}

// widths lists the Gaussian visible units, with a flat base.
func widths(m *rbm) (gaussians []width) {
	for _, unit := range layers.NormalUnits(m.visible, len(m.c)) {
		gaussians = append(gaussians, width{unit: unit})
	}
	return gaussians
}

// coverAllModes gives each Gaussian's base the mean and the variance that it has
// when the hidden units are fair coins.
func (c *chains) coverAllModes() {
	c.widths = widths(c.rbm)
	for k, w := range c.widths {
		weights := c.rbm.weightsOf(w.unit)
		mean, variance := float64(c.rbm.c[w.unit])+kernel.Sum(weights)/2, 1+kernel.Dot(weights, weights)/4
		c.widths[k].precision, c.visibleBase[w.unit] = 1/variance, float32(mean/variance)
	}
}

// widen turns row i's draws, of variance 1, into those at its beta.
func (c *chains) widen(i int) {
	beta, mean, state := float64(c.beta[i]), c.v.mean.Row(i), c.v.state.Row(i)
	for _, w := range c.widths {
		precision, input := beta+(1-beta)*w.precision, float64(mean[w.unit])
		state[w.unit] = float32(input/precision + (float64(state[w.unit])-input)/math.Sqrt(precision))
		mean[w.unit] = float32(input / precision)
	}
}
