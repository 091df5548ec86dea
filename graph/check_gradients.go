package graph

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// mostProbes is how many of a parameter's values CheckGradients moves one by one.
const mostProbes = 24

// CheckGradients compares the gradient of a definition's cost on a batch with finite
// differences. The error names the first parameter where they are more than 1%
// apart, beyond what rounding and kinks explain. To check an op of your own, apply
// it to a parameter and minimise some function of its result.
//
// Freeze a parameter that is meant to be behind [Graph.StopGradient]. All
// parameters keep their values, but nothing else may use them meanwhile.
func CheckGradients(define Definition, batch dataset.Batch) error {
	widths := map[string]int{}
	for field, m := range batch {
		widths[field] = m.Cols
	}
	program, err := Compile(define, widths)
	if err != nil {
		return err
	}
	if !program.HasCost() {
		return errors.New("there is no gradient to check: that needs Minimize, and neither Descend nor Derivative")
	}
	c := gradientCheck{program: program, batch: batch}
	gradients := map[*Param][]float32{}
	for _, p := range program.Params() {
		gradients[p] = make([]float32, len(p.Value.Data))
	}
	if c.cost, err = c.run(func(p *Param, offset int, d []float32) { copy(gradients[p][offset:], d) }); err != nil {
		return err
	}
	if !kernel.Finite(c.cost) {
		return fmt.Errorf("the cost is %g", c.cost)
	}
	for _, p := range program.Params() {
		if err := c.param(p, gradients[p]); err != nil {
			return err
		}
	}
	if !c.conclusive {
		return errors.New("the cost changes too little for finite differences to show anything; use fewer rows, or other weights")
	}
	return nil
}

type gradientCheck struct {
	program    *Program
	batch      dataset.Batch
	cost       float64
	conclusive bool // some slope was measured well enough to expose a wrong gradient
}

func (c *gradientCheck) run(update func(*Param, int, []float32)) (float64, error) {
	results, err := c.program.Run(c.batch, Step{Update: update})
	if err != nil {
		return 0, err
	}
	return results.Cost(), nil
}

// param probes single values, and then all at once, which shows more in a large network.
func (c *gradientCheck) param(p *Param, gradient []float32) error {
	if p.Frozen || p.Statistic {
		return nil
	}
	direction, noise := make([]float32, len(gradient)), Noise(0).Named(p.Name)
	for k := range min(len(gradient), mostProbes) {
		if len(gradient) > mostProbes {
			k = int(noise.Bits(uint64(k)) % uint64(len(gradient)))
		}
		direction[k] = 1
		if err := c.probe(p, gradient, direction, fmt.Sprintf("in row %d, column %d", k/p.Value.Cols+1, k%p.Value.Cols+1)); err != nil {
			return err
		}
		direction[k] = 0
	}
	noise.Normal(direction)
	if err := c.probe(p, gradient, direction, "along a random direction"); err != nil {
		return err
	}
	for k, slope := range gradient {
		direction[k] = float32(math.Copysign(1, float64(slope)))
	}
	return c.probe(p, gradient, direction, "along its own signs")
}

func (c *gradientCheck) probe(p *Param, gradient, direction []float32, where string) error {
	start := slices.Clone(p.Value.Data)
	defer copy(p.Value.Data, start)
	type estimate struct{ slope, bend, rounding float64 }
	var estimates []estimate
	for h := 0x1p-3; h > 0x1p-14; h /= 4 {
		var costs [2]float64
		for side, step := range []float64{-h, h} {
			kernel.AddScaled(p.Value.Data, start, float32(step), direction)
			var err error
			if costs[side], err = c.run(func(*Param, int, []float32) {}); err != nil {
				return err
			}
		}
		// The slopes of the two sides differ by the curvature, or by a kink.
		estimates = append(estimates, estimate{(costs[1] - costs[0]) / (2 * h), math.Abs(costs[1]+costs[0]-2*c.cost) / (2 * h), 0x1p-22 * math.Abs(c.cost) / h})
	}
	slope, doubt := 0.0, math.Inf(1)
	for k, e := range estimates[1:] {
		// Large steps can agree and all be wrong, across many kinks or where the cost saturates. Smaller ones show it.
		gap := math.Abs(e.slope - estimates[k].slope)
		for _, smaller := range estimates[k+2:] {
			gap = max(gap, math.Abs(e.slope-smaller.slope)-smaller.rounding)
		}
		if d := e.bend + e.rounding + gap; d < doubt {
			slope, doubt = e.slope, d
		}
	}
	c.conclusive = c.conclusive || doubt < 0.05*math.Abs(slope)
	if claimed := kernel.Dot(gradient, direction); !(math.Abs(claimed-slope) <= 0.01*math.Abs(slope)+2*doubt+1e-7) {
		return fmt.Errorf("%s: %s the gradient is %.4g, but finite differences give %.4g", p.Name, where, claimed, slope)
	}
	return nil
}
