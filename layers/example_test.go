package layers_test

import (
	"fmt"
	"log"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// A layer whose one binary unit is on where its two inputs are.
func Example() {
	and, err := layers.New(layers.Config{Name: "and", Inputs: 2, Outputs: 1, Hidden: layers.Binary{}})
	if err != nil {
		log.Fatal(err)
	}
	copy(and.Weights.Value.Data, []float32{6, 6})
	and.Bias.Value.Data[0] = -9

	program, err := graph.Compile(func(g *graph.Graph) { g.Output("on", and.Mean(g, g.Input("x"))) }, map[string]int{"x": 2})
	if err != nil {
		log.Fatal(err)
	}
	results, err := program.Run(dataset.Batch{"x": {Rows: 3, Cols: 2, Data: []float32{0, 0, 0, 1, 1, 1}}}, graph.Step{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", results.Matrix("on").Data)
	// Output: [0.00 0.05 0.95]
}
