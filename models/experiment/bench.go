// Package experiment holds the speed benchmark and the papers' experiments, built
// from the same public pieces that users have.
package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/known"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

const (
	timedRuns  = 3
	onlineRows = 5000
)

// workload is timed as a whole, with the making of its model, as the peers' are.
type workload struct {
	name string
	run  func(ctx context.Context, digits dataset.Set) error
}

var workloads = []workload{
	{"rbm", func(ctx context.Context, digits dataset.Set) error {
		return train(ctx, digits, stack(models.NoHead, 1000), pretraining(trainers.RBM{}, 100, optimize.SGD{Rate: 0.1, Momentum: 0.9, Decay: 0.0002}))
	}},
	{"gradient", func(ctx context.Context, digits dataset.Set) error {
		return train(ctx, digits, autoencoder(models.Decoder), fineTuning(1000, gradientOnly{}))
	}},
	{"classifier", func(ctx context.Context, digits dataset.Set) error {
		a := stack(models.Classifier, 500, 500, 2000)
		a.Outputs = 10
		return train(ctx, digits, a, fineTuning(100, optimize.SGD{Rate: 0.03, Momentum: 0.8}))
	}},
	{"encode", func(_ context.Context, digits dataset.Set) error {
		m, err := models.New(autoencoder(models.NoHead))
		if err == nil {
			_, err = m.Encode(digits[dataset.Input])
		}
		return err
	}},
	{"online", func(ctx context.Context, digits dataset.Set) error {
		first := dataset.Set{dataset.Input: dataset.Select(digits[dataset.Input], upTo(onlineRows))}
		return train(ctx, first, stack(models.NoHead, 500), pretraining(trainers.Autoassociator{}, 1, optimize.SGD{Rate: 0.01}))
	}},
}

// Workloads returns the names of the benchmark's workloads. docs/performance.md defines them.
func Workloads() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

// BenchOptions adjust [Bench]. The zero value works.
type BenchOptions struct {
	// Dense lifts every pixel off zero, so that no product can skip any.
	Dense bool
	Data  known.Options
}

// Bench times workloads on MNIST's training images. A figure is the median
// seconds of three runs after one to warm up.
func Bench(ctx context.Context, names []string, o BenchOptions) (map[string]float64, error) {
	for _, name := range names {
		if !slices.Contains(Workloads(), name) {
			return nil, fmt.Errorf("there is no workload %q, only %s", name, strings.Join(Workloads(), ", "))
		}
	}
	digits, err := loadDigits(ctx, o)
	if err != nil {
		return nil, err
	}
	seconds := map[string]float64{}
	for _, w := range workloads {
		if !slices.Contains(names, w.name) {
			continue
		}
		times := make([]float64, 1+timedRuns)
		for i := range times {
			start := time.Now()
			if err := w.run(ctx, digits); err != nil {
				return nil, fmt.Errorf("%s: %w", w.name, err)
			}
			times[i] = time.Since(start).Seconds()
		}
		slices.Sort(times[1:])
		seconds[w.name] = math.Round(1000*times[1+timedRuns/2]) / 1000
	}
	return seconds, nil
}

func loadDigits(ctx context.Context, o BenchOptions) (dataset.Set, error) {
	table, _, err := known.Load(ctx, "mnist", o.Data)
	if err != nil {
		return nil, err
	}
	pipeline, _, err := prep.Fit(table, prep.Options{}, prep.Task{Kind: prep.Classes, High: 1})
	if err != nil {
		return nil, err
	}
	images, _, err := pipeline.Inputs(table)
	if err != nil {
		return nil, err
	}
	if o.Dense {
		lifted := dataset.Dense(images)
		for i, pixel := range lifted.Data {
			lifted.Data[i] = max(pixel, 1.0/255)
		}
		images = lifted
	}
	labels, err := pipeline.Targets(table)
	return dataset.Set{dataset.Input: images, dataset.Target: labels}, err
}

func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func stack(head models.Head, sizes ...int) models.Architecture {
	a := models.Architecture{Inputs: 784, Head: head, Seed: 1}
	for _, size := range sizes {
		a.Layers = append(a.Layers, models.Layer{Size: size})
	}
	return a
}

func autoencoder(head models.Head) models.Architecture {
	a := stack(head, 1000, 500, 250, 30)
	a.Layers[3].Units = layers.Linear{}
	return a
}

func oneEpoch(batch int, o optimize.Optimizer) trainers.Schedule {
	return trainers.Schedule{Optimizer: o, Batch: batch, Epochs: 1, InOrder: true}
}

func pretraining(m trainers.Method, batch int, o optimize.Optimizer) models.Recipe {
	return models.Recipe{Pretraining: trainers.Pretraining{Lessons: []trainers.Lesson{{Method: m, Schedule: oneEpoch(batch, o)}}}}
}

func fineTuning(batch int, o optimize.Optimizer) models.Recipe {
	return models.Recipe{FineTuning: &trainers.FineTuning{Schedule: oneEpoch(batch, o)}}
}

func train(ctx context.Context, rows dataset.Set, a models.Architecture, r models.Recipe) error {
	m, err := models.New(a)
	if err == nil {
		_, err = m.Train(ctx, &trainers.Trainer{Seed: 1}, trainers.Data{Train: rows}, r)
	}
	return err
}

// gradientOnly is an optimiser that stores the whole gradient, as conjugate
// gradients do at each evaluation, and takes no step.
type gradientOnly struct {
	problem  optimize.Problem
	gradient []float32
}

func (gradientOnly) Start(p optimize.Problem) (optimize.Stepper, error) {
	return gradientOnly{p, make([]float32, len(p.X))}, nil
}

func (g gradientOnly) Step(optimize.Clock) (float64, error) {
	_, err := g.problem.Evaluate(func(_ *optimize.Block, offset int, direction []float32) { copy(g.gradient[offset:], direction) })
	return 0, err
}

func (gradientOnly) State() map[string][]float32 { return nil }
