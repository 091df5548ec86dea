package viz

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/strata/strata/graph"
)

func describe(t testing.TB, widths map[string]int, define graph.Definition) graph.Description {
	t.Helper()
	program, err := graph.Compile(define, widths)
	if err != nil {
		t.Fatal(err)
	}
	nodes, err := program.Describe(100)
	if err != nil {
		t.Fatal(err)
	}
	return nodes
}

func dense(g *graph.Graph, name string, x *graph.Node, w *graph.Param) *graph.Node {
	defer g.Scope(name, "binary")()
	return g.Activate(graph.Sigmoid, g.Affine(x, g.Param(w), g.Param(graph.NewBias(name+".bias", w.Value.Cols))))
}

func autoencoder(t testing.TB, tied bool, sizes ...int) graph.Description {
	return describe(t, map[string]int{"x": sizes[0]}, func(g *graph.Graph) {
		h, weights := g.Input("x"), make([]*graph.Param, len(sizes))
		for i := 1; i < len(sizes); i++ {
			name := fmt.Sprint("layer", i)
			weights[i] = graph.NewWeights(name+".weights", sizes[i-1], sizes[i])
			h = dense(g, name, h, weights[i])
		}
		for i := len(sizes) - 1; i > 0; i-- {
			name := fmt.Sprint("decoder", i)
			if !tied {
				h = dense(g, name, h, graph.NewWeights(name+".weights", sizes[i], sizes[i-1]))
				continue
			}
			end := g.Scope(name, "binary")
			h = g.Activate(graph.Sigmoid, g.AffineTransposed(h, g.Param(weights[i]), g.Param(graph.NewBias(name+".bias", sizes[i-1]))))
			end()
		}
		defer g.Scope("cost", "")()
		g.Minimize(g.Mean(g.SquaredError(h, g.Input("x"))))
	})
}

// secondRBM trains a layer with the given name above a frozen one.
func secondRBM(t testing.TB, name string) graph.Description {
	return describe(t, map[string]int{"x": 784}, func(g *graph.Graph) {
		v := dense(g, "layer1", g.Input("x"), graph.NewWeights("layer1.weights", 784, 100))
		defer g.Scope(name, "binary")()
		w, b, c := graph.NewWeights(name+".weights", 100, 50), graph.NewBias(name+".bias", 50), graph.NewBias(name+".visible_bias", 100)
		cd := g.Apply(graph.Op{
			Name: "CD-1", Rows: 1, Cols: 5151, Run: func(graph.Matrix, []graph.Matrix, graph.Draws) {},
			Steps: []string{"h₀ ~ p(h | v₀)", "v₁ = E[v | h₀]", "h₁ = E[h | v₁]", "ΔW = v₀ᵀh₀ − v₁ᵀh₁"},
		}, v, g.Affine(v, g.Param(w), g.Param(b)), g.Param(w), g.Param(b), g.Param(c))
		g.Descend(w, g.Part("dW", cd, 0, 100, 50))
		g.Descend(b, g.Part("db", cd, 5000, 1, 50))
		g.Descend(c, g.Part("dc", cd, 5050, 1, 100))
		g.Report("squared_error", g.Mean(g.Part("error", cd, 5150, 1, 1)))
	})
}

// timed gives every op the time of a millisecond for each of its inputs.
func timed(nodes graph.Description) graph.Description {
	for i := range nodes {
		nodes[i].Elapsed = time.Duration(len(nodes[i].Inputs)) * time.Millisecond
	}
	return nodes
}

// stockNetwork is a network of Gorgonia's own ops, with its gradient.
func stockNetwork(t testing.TB, first, second string) *gorgonia.ExprGraph {
	g := gorgonia.NewGraph()
	variable := func(name, group string, rows, cols int) *gorgonia.Node {
		return gorgonia.NewMatrix(g, tensor.Float32, gorgonia.WithShape(rows, cols), gorgonia.WithName(name), gorgonia.WithGroupName(group))
	}
	x, y, w1, w2 := variable("x", "", 8, 4), variable("y", "", 8, 2), variable("w1", first, 4, 3), variable("w2", second, 3, 2)
	must := gorgonia.Must
	out := must(gorgonia.Mul(must(gorgonia.Tanh(must(gorgonia.Mul(x, w1)))), w2))
	if _, err := gorgonia.Grad(must(gorgonia.Mean(must(gorgonia.Square(must(gorgonia.Sub(out, y)))))), w1, w2); err != nil {
		t.Fatal(err)
	}
	return g
}

// randomDescription is valid, and otherwise as odd as can be.
func randomDescription(seed uint64, size int) graph.Description {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	nodes := graph.Description{{Kind: graph.Kind(pick("input", "parameter", "constant")), Name: "first"}}
	for i := 1; i < size; i++ {
		n := graph.NodeInfo{
			Kind:  graph.Kind(pick("input", "parameter", "constant", "op", "op", "op", "op", "stock op", "update")),
			Name:  pick("", "A·B", "Aᵀ·B − Cᵀ·D", "a.weights", "WWWWWWWWWWWWWWWW", "層層層"),
			Group: pick("", "a", "b", "a long name"), Note: pick("", "binary"), Gradient: random.IntN(3) == 0,
			Shape: []int{100, 20, 3}[:random.IntN(4)], Elapsed: time.Duration(random.IntN(2) * random.IntN(1e6)),
		}
		if !isLeaf(n) {
			for range random.IntN(5) {
				n.Inputs = append(n.Inputs, random.IntN(i))
			}
			n.Steps, n.Results = []string{"up", "and down again"}[:random.IntN(9)/7*2], []string{"cost"}[:random.IntN(2)]
		}
		nodes = append(nodes, n)
	}
	return nodes
}
