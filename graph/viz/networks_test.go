package viz

import (
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// The networks of this file leave their activations, joins and costs outside any scope, as users do.

func variational(t testing.TB) graph.Description {
	net := new(layers.Bank)
	return describe(t, map[string]int{"x": 784}, func(g *graph.Graph) {
		x := g.Input("x")
		h := g.GELU(net.Affine(g, "encoder", x, 64))
		mean, logVariance := net.Affine(g, "mean", h, 2), net.Affine(g, "log_variance", h, 2)
		z := g.Add(mean, g.Mul(g.Exp(g.Scale(logVariance, 0.5)), g.Normal(mean)))
		out := net.Affine(g, "output", g.Activate(graph.Rectify, net.Affine(g, "decoder", z, 64)), 784)
		divergence := g.Sub(g.Add(g.Mul(mean, mean), g.Exp(logVariance)), g.Shift(logVariance, 1))
		g.Minimize(g.Add(g.Mean(g.SquaredError(out, x)), g.Mean(divergence)))
	})
}

func residual(t testing.TB) graph.Description {
	net := new(layers.Bank)
	return describe(t, map[string]int{"x": 20, "y": 1}, func(g *graph.Graph) {
		h := net.Affine(g, "stem", g.Input("x"), 32)
		for _, name := range []string{"a", "b"} {
			inner := g.Activate(graph.Rectify, net.Affine(g, name+"1", net.LayerNorm(g, name+"_norm", h), 64))
			h = g.Add(h, net.Affine(g, name+"2", inner, 32))
		}
		miss := g.Check(gorgonia.Sub(net.Affine(g, "head", h, 1), g.Input("y")))
		g.Minimize(g.Mean(g.Mul(miss, miss)))
	})
}

func convolutional(t testing.TB) graph.Description {
	net := new(layers.Bank)
	return describe(t, map[string]int{"x": 784, "y": 10}, func(g *graph.Graph) {
		h, shape := g.Input("x"), graph.Image{Height: 28, Width: 28, Channels: 1}
		for i, name := range []string{"conv1", "conv2", "conv3"} {
			w := graph.Window{Over: shape, Kernel: 3, Padding: graph.Same}
			h, shape = g.Activate(graph.Rectify, net.Convolve(g, name, h, w, 8<<i)), w.Output(8<<i)
			if pool := (graph.Window{Over: shape, Kernel: 2, Stride: 2}); i < 2 {
				h, shape = g.MaxPool(pool, h), pool.Output(shape.Channels)
			}
		}
		g.Minimize(g.Mean(g.SquaredError(net.Affine(g, "head", h, 10), g.Input("y"))))
	})
}

// twoInputs has a tower for each input. With one name for both, they share their weights.
func twoInputs(t testing.TB, left, right string) graph.Description {
	net := new(layers.Bank)
	return describe(t, map[string]int{"left": 12, "right": 12, "y": 1}, func(g *graph.Graph) {
		tower := func(name, field string) *graph.Node {
			return net.Mean(g, name+"2", net.Mean(g, name+"1", g.Input(field), 16, layers.Binary{}), 8, layers.Binary{})
		}
		gap := g.Sub(tower(left, "left"), tower(right, "right"))
		g.Minimize(g.Mean(g.SquaredError(net.Affine(g, "head", g.Mul(gap, gap), 1), g.Input("y"))))
	})
}
