package trainers_test

import (
	"context"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// Pretrain a hidden layer as an RBM, and fine-tune it to tell whether two bits differ.
func Example() {
	rows := dataset.Set{
		dataset.Input:  must(dataset.FromSlices([][]float32{{0, 0}, {0, 1}, {1, 0}, {1, 1}})),
		dataset.Target: must(dataset.OneHot([]int{0, 1, 1, 0}, 2)),
	}
	hidden := must(layers.New(layers.Config{Name: "hidden", Inputs: 2, Outputs: 8, Init: layers.Normal(1)}))
	output := must(layers.New(layers.Config{Name: "output", Inputs: 8, Outputs: 2, Hidden: layers.Categorical{}}))
	pretraining := must(trainers.Pretraining{Lessons: []trainers.Lesson{
		{Method: trainers.RBM{}, Schedule: trainers.Schedule{Optimizer: optimize.SGD{Rate: 0.1}, Epochs: 10}},
	}}.Stages(layers.Stack{hidden}))
	fineTuning := must(trainers.FineTuning{
		Schedule: trainers.Schedule{Optimizer: optimize.Adam{Rate: 0.1}, Epochs: 1000, Threshold: 0.01},
	}.Stages(layers.Stack{hidden, output}, dataset.Target))

	trainer := trainers.Trainer{Seed: 1}
	for _, result := range must(trainer.Run(context.Background(), trainers.Data{Train: rows}, append(pretraining, fineTuning...)...)) {
		fmt.Printf("%s watched %s, and stopped by %s\n", result.Stage, result.Cost, result.Stop)
	}
	// Output:
	// pretrain-1 watched reconstruction_error, and stopped by epochs
	// finetune watched cross_entropy, and stopped by threshold
}
