package models_test

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// Spin units are −1 or 1, with p(x | a) ∝ e^(a·x).
type Spin struct{}

func (Spin) Name() string               { return "spin" }
func (Spin) Range() (low, high float64) { return -1, 1 }

func (Spin) Mean(mean, a []float32) {
	for j := range a {
		mean[j] = float32(math.Tanh(float64(a[j])))
	}
}

func (Spin) Derivative(dst, grad, _, mean []float32) {
	for j := range dst {
		dst[j] = grad[j] * (1 - mean[j]*mean[j])
	}
}

func (Spin) Sample(state, _, mean []float32, noise graph.Noise) {
	noise.Uniform(state)
	for j, u := range state {
		state[j] = float32(math.Copysign(1, float64(mean[j]+1-2*u)))
	}
}

func (Spin) LogPartition(a []float32) (total float64) {
	for _, value := range a {
		size := math.Abs(float64(value))
		total += size + math.Log1p(math.Exp(-2*size)) // log(e^a + e^−a), without overflow
	}
	return total
}

func (u Spin) Cost(a, x []float32) float64 {
	cost := u.LogPartition(a)
	for j := range a {
		cost -= float64(a[j] * x[j])
	}
	return cost
}

// A new unit type, trained as an RBM and then by a new algorithm: a denoising autoassociator.
func Example_unitsAndAlgorithm() {
	images := bars(-1)
	model := must(models.New(models.Architecture{
		Inputs: 16, Visible: Spin{}, Layers: []models.Layer{{Size: 12, Units: Spin{}}}, Head: models.NoHead,
	}))
	schedule := trainers.Schedule{Optimizer: optimize.Adam{Rate: 0.02}, Batch: 20, Epochs: 10}
	stages := must(trainers.Pretraining{Lessons: []trainers.Lesson{{Method: trainers.RBM{}, Schedule: schedule}}}.Stages(model.Encoder))
	stages = append(stages, trainers.Stage{Name: "denoise", Schedule: schedule, Graph: func(g *graph.Graph) {
		x := g.Input(dataset.Input)
		code := model.Encoder.Mean(g, g.Dropout(x, 0.3))
		g.Minimize(layers.CrossEntropy().Report(g, model.Decoder().Output(g, code), x))
	}})
	must(new(trainers.Trainer).Run(context.Background(), trainers.Data{Train: images}, stages...))

	var file bytes.Buffer
	check(model.Write(&file))
	loaded := must(models.Loader{Units: []layers.Units{Spin{}}}.Read(&file))

	damaged := must(dataset.FromSlices([][]float32{{1, 0, 1, 1, -1, -1, -1, 0, -1, -1, -1, -1, 0, -1, -1, -1}}))
	fmt.Printf("%.0f\n", must(loaded.Reconstruct(damaged)).Data)
	// Output: [1 1 1 1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1]
}
