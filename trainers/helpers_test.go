package trainers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// labelled returns noisy copies of one pattern in [0, 1] for each class.
func labelled(seed uint64, rows, cols, classes int) dataset.Set {
	patterns, random := rand.New(rand.NewPCG(0, 0)), rand.New(rand.NewPCG(seed, 1))
	on := make([]float32, classes*cols)
	for i := range on {
		on[i] = float32(patterns.IntN(2))
	}
	x, y := dataset.NewMatrix(rows, cols), dataset.NewMatrix(rows, classes)
	for i := range rows {
		class := i % classes
		y.Row(i)[class] = 1
		for j := range cols {
			x.Row(i)[j] = 0.6*on[class*cols+j] + 0.4*random.Float32()
		}
	}
	return dataset.Set{dataset.Input: x, dataset.Target: y}
}

// newStack returns binary layers between the sizes.
func newStack(init layers.Init, sizes ...int) layers.Stack {
	var stack layers.Stack
	for i := range len(sizes) - 1 {
		stack = append(stack, must(layers.New(layers.Config{Name: fmt.Sprint("layer", i+1), Inputs: sizes[i], Outputs: sizes[i+1], Init: init})))
	}
	return stack
}

// newClassifier is newStack with a softmax on top.
func newClassifier(sizes ...int) layers.Stack {
	network := newStack(layers.Normal(0.5), sizes...)
	network[len(network)-1].Hidden = layers.Categorical{}
	return network
}

func sgd(rate float64, batch, epochs int) trainers.Schedule {
	return trainers.Schedule{Optimizer: optimize.SGD{Rate: rate}, Batch: batch, Epochs: epochs}
}

func lessons(method trainers.Method, s trainers.Schedule) []trainers.Lesson {
	return []trainers.Lesson{{Method: method, Schedule: s}}
}

func pretraining(stack layers.Stack, method trainers.Method, s trainers.Schedule) []trainers.Stage {
	return must(trainers.Pretraining{Lessons: lessons(method, s)}.Stages(stack))
}

func fineTuning(network layers.Stack, s trainers.Schedule) []trainers.Stage {
	return must(trainers.FineTuning{Schedule: s}.Stages(network, dataset.Target))
}

func run(t *testing.T, trainer *trainers.Trainer, data trainers.Data, stages []trainers.Stage) []trainers.Result {
	t.Helper()
	results, err := trainer.Run(t.Context(), data, stages...)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func train(t *testing.T, rows dataset.Set, stages []trainers.Stage) []trainers.Result {
	t.Helper()
	return run(t, &trainers.Trainer{Seed: 1}, trainers.Data{Train: rows}, stages)
}

// bits returns all parameters exactly.
func bits(stack layers.Stack) []uint32 {
	var all []uint32
	for _, p := range stack.Params() {
		for _, value := range p.Value.Data {
			all = append(all, math.Float32bits(value))
		}
	}
	return all
}

func allFinite(stack layers.Stack) bool {
	return !slices.ContainsFunc(bits(stack), func(b uint32) bool { return b>>23&0xff == 0xff })
}

// apply computes a function of the input for all rows.
func apply(x dataset.Matrix, f func(g *graph.Graph, x *graph.Node) *graph.Node) dataset.Matrix {
	program := must(graph.Compile(func(g *graph.Graph) { g.Output("y", f(g, g.Input("x"))) }, map[string]int{"x": x.Cols}))
	return must(program.Run(dataset.Batch{"x": x}, graph.Step{})).Matrix("y")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v; expected one with %q", err, part)
		}
	}
}
