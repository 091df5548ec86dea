package trainers_test

import (
	"fmt"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// residual has three blocks of two layers, with layer norm and GELU or else with plain rectifiers.
func residual(width int, plain bool) graph.Definition {
	net := &layers.Bank{}
	return func(g *graph.Graph) {
		h := net.Affine(g, "stem", g.Input(dataset.Input), width)
		for i := range 3 {
			var inner *graph.Node
			if plain {
				inner = g.Activate(graph.Rectify, net.Affine(g, fmt.Sprint("in", i), h, width))
			} else {
				inner = g.GELU(net.Affine(g, fmt.Sprint("in", i), net.LayerNorm(g, fmt.Sprint("norm", i), h), width))
			}
			h = g.Add(h, net.Affine(g, fmt.Sprint("out", i), inner, width))
		}
		g.Minimize(layers.SquaredError().Report(g, net.Output(g, "head", h, 1, layers.Gaussian{}), g.Input(dataset.Target)))
	}
}

// BenchmarkResidualEpoch shows what layer norm and GELU add to an epoch of Adam.
func BenchmarkResidualEpoch(b *testing.B) {
	x, y := dataset.NewMatrix(12800, 64), dataset.NewMatrix(12800, 1)
	graph.Noise(1).Normal(x.Data)
	graph.Noise(2).Normal(y.Data)
	data := trainers.Data{Train: dataset.Set{dataset.Input: x, dataset.Target: y}}
	for _, width := range []int{64, 128, 256, 512} {
		for _, units := range []string{"rectified", "norm+gelu"} {
			b.Run(fmt.Sprint(width, "/", units), func(b *testing.B) {
				schedule := trainers.Schedule{Optimizer: optimize.Adam{Rate: 1e-4}, Batch: 128, Epochs: b.N}
				stage := trainers.Stage{Name: "fit", Graph: residual(width, units == "rectified"), Schedule: schedule}
				if _, err := new(trainers.Trainer).Run(b.Context(), data, stage); err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}
