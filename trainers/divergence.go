package trainers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

const (
	// mostGrowth is how many times its initial cost a stage's may become. Saturating
	// units keep a hopeless run finite, so waiting for an overflow is not enough.
	mostGrowth = 100
	// initialRows is the size of the sample that the initial cost is measured on.
	initialRows = 256
)

// divergence ends a stage whose cost or weights grow without bound.
type divergence struct {
	*loop
	train   dataset.Source
	resumed bool
	sound   []float32 // the weights of the last epoch that passed
}

func (d *divergence) hook(ctx context.Context) hook {
	return hook{
		onStart:    d.start,
		afterStep:  func() error { return d.checkFinite(d.Sums, "training") },
		afterEpoch: func() error { return d.checkEpoch(ctx) },
	}
}

func (d *divergence) start() error {
	if d.sound = slices.Clone(d.weights); d.resumed {
		return nil
	}
	sample := dataset.Batch{}
	for _, field := range d.program.Inputs() {
		sample[field] = dataset.NewMatrix(min(initialRows, d.train.Len()), d.train.Widths()[field])
	}
	if err := d.train.Read(sample, d.noise.Named("sample").Bits(0)|1, 0); err != nil {
		return err
	}
	results, err := d.program.Run(sample, graph.Step{})
	if err != nil {
		return err
	}
	if d.InitialCost = results.Metric(d.Cost); !kernel.Finite(d.InitialCost) {
		return fmt.Errorf("the %s is %g before the first step; scale the data, or start from smaller weights", d.Cost, d.InitialCost)
	}
	return nil
}

func (d *divergence) checkFinite(metrics map[string]float64, rows string) error {
	for _, name := range d.metrics.names {
		if !kernel.Finite(metrics[name]) {
			return d.diverged("the %s %s is %g", rows, name, metrics[name])
		}
	}
	return nil
}

func (d *divergence) checkWeights() error {
	if !kernel.Finite(kernel.Sum(d.weights)) {
		return d.diverged("the weights are no longer finite")
	}
	return nil
}

func (d *divergence) checkEpoch(ctx context.Context) error {
	cost := d.epoch.Train[d.Cost]
	if d.outgrown(cost) && d.epoch.Epoch == 1 {
		if err := d.remeasureInitialCost(ctx); err != nil {
			return err
		}
	}
	if d.outgrown(cost) {
		return d.diverged("the training %s rose from %.3g to %.3g", d.Cost, d.InitialCost, cost)
	}
	err := cmp.Or(d.checkWeights(), d.checkFinite(d.epoch.Validation, "validation"))
	copy(d.sound, d.weights) // after an error, they are the same
	return err
}

func (d *divergence) outgrown(cost float64) bool {
	return cost > mostGrowth*(math.Abs(d.InitialCost)+1)
}

// remeasureInitialCost uses all rows, since the sample may have missed a few with a huge cost.
func (d *divergence) remeasureInitialCost(ctx context.Context) error {
	present := slices.Clone(d.weights)
	defer copy(d.weights, present)
	copy(d.weights, d.sound)
	metrics, err := evaluate(ctx, d.program, d.train, d.group)
	if cost := metrics[d.Cost]; err == nil && kernel.Finite(cost) {
		d.InitialCost = cost
	}
	return err
}

// diverged goes back to the sound weights.
func (d *divergence) diverged(format string, args ...any) error {
	copy(d.weights, d.sound)
	d.Stop = ""
	return &DivergedError{Stage: d.stage.Name, Epoch: len(d.Epochs) + 1, Symptom: fmt.Sprintf(format, args...)}
}
