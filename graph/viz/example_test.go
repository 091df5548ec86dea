package viz_test

import (
	"fmt"
	"log"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/graph/viz"
)

func Example() {
	weights, bias := graph.NewWeights("hidden.weights", 784, 30), graph.NewBias("hidden.bias", 30)
	program, err := graph.Compile(func(g *graph.Graph) {
		defer g.Scope("hidden", "binary")()
		g.Output("code", g.Activate(graph.Sigmoid, g.Affine(g.Input("pixels"), g.Param(weights), g.Param(bias))))
	}, map[string]int{"pixels": 784})
	if err != nil {
		log.Fatal(err)
	}
	nodes, err := program.Describe(100)
	if err != nil {
		log.Fatal(err)
	}
	var picture strings.Builder
	if err := viz.Write(&picture, nodes, viz.Mermaid, viz.Options{Title: "Encoder", Level: viz.Architecture}); err != nil {
		log.Fatal(err)
	}
	content, _, _ := strings.Cut(picture.String(), "  classDef")
	fmt.Print(content)
	// Output:
	// ---
	// title: "Encoder · 23,550 parameters"
	// config: {flowchart: {wrappingWidth: 500}}
	// ---
	// flowchart TB
	//   n0(["pixels · 784"]):::input
	//   n1("hidden · 30 binary → code<br>784×30 + 30 = 23,550 parameters"):::layer
	//   n0 -->|"100×784"| n1
}

func ExampleFromGorgonia() {
	g := gorgonia.NewGraph()
	x := gorgonia.NewMatrix(g, tensor.Float32, gorgonia.WithShape(8, 4), gorgonia.WithName("x"))
	w := gorgonia.NewMatrix(g, tensor.Float32, gorgonia.WithShape(4, 2), gorgonia.WithName("w"), gorgonia.WithInit(gorgonia.Zeroes()))
	gorgonia.Must(gorgonia.Tanh(gorgonia.Must(gorgonia.Mul(x, w))))

	for _, n := range viz.FromGorgonia(g) { // viz.WriteFile("graph.svg", viz.FromGorgonia(g), viz.Options{}) draws it.
		fmt.Println(n.Kind, n.Name, n.Shape)
	}
	// Output:
	// input x [8 4]
	// parameter w [4 2]
	// stock op A × B [8 2]
	// stock op tanh [8 2]
}
