package rbmgraph

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// chains does block Gibbs sampling, perhaps at a temperature for each row.
type chains struct {
	rbm  *rbm
	v, h side
	// noise gives each row's random numbers, and turn counts the half steps that used them.
	noise func(row int) graph.Noise
	turn  uint64

	// beta, unless nil, moves each row's model from the base (0) to the RBM itself (1).
	beta []float32
	// The bases are the units' total inputs where beta is 0.
	visibleBase, hiddenBase []float32
	widths                  []width
}

func newChains(m *rbm, rows int) *chains {
	return &chains{
		rbm: m, v: newSide(m.visible, rows, len(m.c)), h: newSide(m.hidden, rows, len(m.b)),
		visibleBase: layers.NeutralBias(m.visible, len(m.c)), hiddenBase: layers.NeutralBias(m.hidden, len(m.b)),
	}
}

// seed gives the chains fresh random numbers, as if they stood from the row first on in a larger set.
func (c *chains) seed(noise graph.Noise, first int) {
	c.noise, c.turn = func(row int) graph.Noise { return noise.Split(uint64(first + row)) }, 0
}

func (c *chains) sampleHidden() {
	c.turn++
	c.rbm.up(c.h.input, c.v.state)
	kernel.ParallelRows(c.h.state, func(i int) { c.draw(&c.h, c.hiddenBase, i) })
}

func (c *chains) sampleVisible() {
	c.turn++
	c.rbm.down(c.v.input, c.h.state)
	kernel.ParallelRows(c.v.state, func(i int) {
		if c.draw(&c.v, c.visibleBase, i); c.beta != nil {
			c.widen(i)
		}
	})
}

// draw samples row i of a side from its total input, at the row's temperature.
func (c *chains) draw(s *side, base []float32, i int) {
	if c.beta != nil {
		temper(s.input.Row(i), s.input.Row(i), base, c.beta[i])
	}
	s.respond(i)
	s.sample(i, c.noise(i).Split(c.turn))
}

// temper sets dst to beta·input + (1 − beta)·base.
func temper(dst, input, base []float32, beta float32) {
	kernel.Scale(dst, beta, input)
	kernel.AddScaled(dst, dst, 1-beta, base)
}

// visibleGain is what the visible units by themselves add to the log probability of row i, over the base's.
func (c *chains) visibleGain(i int) float64 {
	v := c.v.state.Row(i)
	gain := kernel.Dot(c.rbm.c, v) - kernel.Dot(c.visibleBase, v)
	for _, w := range c.widths {
		gain -= (1 - w.precision) * float64(v[w.unit]) * float64(v[w.unit]) / 2
	}
	return gain
}
