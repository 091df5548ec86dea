package graph_test

import (
	"fmt"
	"log"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// Fit the line y = 2x + 1 by gradient descent.
func Example() {
	slope, intercept := graph.NewWeights("slope", 1, 1), graph.NewBias("intercept", 1)
	program, err := graph.Compile(func(g *graph.Graph) {
		line := g.Affine(g.Input("x"), g.Param(slope), g.Param(intercept))
		g.Minimize(g.Mean(g.SquaredError(line, g.Input("y"))))
	}, map[string]int{"x": 1, "y": 1})
	if err != nil {
		log.Fatal(err)
	}
	batch := dataset.Batch{
		"x": {Rows: 3, Cols: 1, Data: []float32{-1, 0, 1}},
		"y": {Rows: 3, Cols: 1, Data: []float32{-1, 1, 3}},
	}
	descend := func(p *graph.Param, offset int, gradient []float32) {
		for i, value := range gradient {
			p.Value.Data[offset+i] -= 0.3 * value
		}
	}
	for range 30 {
		if _, err := program.Run(batch, graph.Step{Update: descend}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("y = %.2f x + %.2f\n", slope.Value.Data[0], intercept.Value.Data[0])
	// Output: y = 2.00 x + 1.00
}
