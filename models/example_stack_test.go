package models_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// Pretrain a stack of RBMs, fine-tune it as a deep autoencoder, save it and load it.
func Example() {
	ctx, images := context.Background(), bars(0)
	model := must(models.New(models.Architecture{
		Inputs: 16,
		Layers: []models.Layer{{Size: 24}, {Size: 3, Units: layers.Linear{}}},
		Head:   models.Decoder,
	}))
	schedule := trainers.Schedule{Optimizer: optimize.SGD{Rate: 0.1, Momentum: 0.9}, Batch: 20, Epochs: 10}
	must(model.Train(ctx, &trainers.Trainer{Seed: 1}, trainers.Data{Train: images}, models.Recipe{
		Pretraining: trainers.Pretraining{Lessons: []trainers.Lesson{
			{Method: trainers.RBM{}, Schedule: schedule},
			{Method: trainers.RBM{}, Schedule: schedule, Rate: 0.01}, // linear units need a lower rate
		}},
		FineTuning: &trainers.FineTuning{Schedule: trainers.Schedule{Optimizer: optimize.CG{}, Epochs: 10}},
	}))

	folder := must(os.MkdirTemp("", "strata"))
	defer func() { check(os.RemoveAll(folder)) }()
	check(model.Save(filepath.Join(folder, "bars.safetensors")))
	loaded := must(models.Load(filepath.Join(folder, "bars.safetensors")))

	fmt.Println("numbers in a code:", must(loaded.Encode(images[dataset.Input])).Cols)
	fmt.Printf("squared error: %.1f\n", must(loaded.Evaluate(ctx, images))["squared_error"])
	// Output:
	// numbers in a code: 3
	// squared error: 0.0
}
