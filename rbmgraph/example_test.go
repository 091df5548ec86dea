package rbmgraph_test

import (
	"context"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/rbmgraph"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// An RBM gives the rows that it was trained on a lower free energy than others.
func Example() {
	rbm := must(layers.New(layers.Config{Name: "rbm", Inputs: 4, Outputs: 3}))
	rows := must(dataset.FromSlices([][]float32{{1, 1, 0, 0}, {0, 0, 1, 1}, {1, 0, 1, 0}}))
	learn := trainers.Stage{
		Name: "rbm", Schedule: trainers.Schedule{Optimizer: optimize.SGD{Rate: 0.3}, Epochs: 500},
		Graph: func(g *graph.Graph) {
			x := g.Input("x")
			reconstruction := rbmgraph.CD{Steps: 2}.Train(g, rbm, x, rbm.Output(g, x))
			layers.SquaredError().Report(g, reconstruction, x)
		},
	}
	must(new(trainers.Trainer).Run(context.Background(), trainers.Data{Train: dataset.Set{"x": rows.Slice(0, 2)}}, learn))

	program := must(graph.Compile(func(g *graph.Graph) { g.Output("F", rbmgraph.FreeEnergy(g, rbm, g.Input("x"))) }, map[string]int{"x": 4}))
	f := must(program.Run(dataset.Batch{"x": rows}, graph.Step{})).Matrix("F").Data
	fmt.Println("the unseen row is over 10 times less probable:", f[2]-max(f[0], f[1]) > 2.31)
	// Output: the unseen row is over 10 times less probable: true
}
