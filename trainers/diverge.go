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

func (l *loop) measureInitialCost() error {
	source, sample := l.data.Train, dataset.Batch{}
	for _, field := range l.program.Inputs() {
		sample[field] = dataset.NewMatrix(min(initialRows, source.Len()), source.Widths()[field])
	}
	if err := source.Read(sample, l.noise.Named("sample").Bits(0)|1, 0); err != nil {
		return err
	}
	results, err := l.program.Run(sample, graph.Step{})
	if err != nil {
		return err
	}
	if l.initialCost = results.Metric(l.result.Cost); !kernel.Finite(l.initialCost) {
		return fmt.Errorf("the %s is %g before the first step; scale the data, or start from smaller weights", l.result.Cost, l.initialCost)
	}
	return nil
}

func (l *loop) checkFinite(metrics map[string]float64, rows string) error {
	for _, name := range l.metrics {
		if !kernel.Finite(metrics[name]) {
			return l.diverged("the %s %s is %g", rows, name, metrics[name])
		}
	}
	return nil
}

func (l *loop) checkWeights() error {
	if !kernel.Finite(kernel.Sum(l.weights)) {
		return l.diverged("the weights are no longer finite")
	}
	return nil
}

func (l *loop) checkEpoch(ctx context.Context, e Epoch) error {
	cost := e.Train[l.result.Cost]
	if l.outgrown(cost) && e.Epoch == 1 {
		if err := l.remeasureInitialCost(ctx); err != nil {
			return err
		}
	}
	if l.outgrown(cost) {
		return l.diverged("the training %s rose from %.3g to %.3g", l.result.Cost, l.initialCost, cost)
	}
	return cmp.Or(l.checkWeights(), l.checkFinite(e.Validation, "validation"))
}

func (l *loop) outgrown(cost float64) bool { return cost > mostGrowth*(math.Abs(l.initialCost)+1) }

// remeasureInitialCost uses all rows, since the sample may have missed a few with a huge cost.
func (l *loop) remeasureInitialCost(ctx context.Context) error {
	present := slices.Clone(l.weights)
	defer copy(l.weights, present)
	copy(l.weights, l.finite)
	metrics, err := l.evaluate(ctx, l.data.Train)
	if cost := metrics[l.result.Cost]; err == nil && kernel.Finite(cost) {
		l.initialCost = cost
	}
	return err
}

// diverged goes back to the weights of the last sound epoch.
func (l *loop) diverged(format string, args ...any) error {
	copy(l.weights, l.finite)
	l.result.Stop = ""
	return &DivergedError{Stage: l.stage.Name, Epoch: len(l.result.Epochs) + 1, Symptom: fmt.Sprintf(format, args...)}
}
