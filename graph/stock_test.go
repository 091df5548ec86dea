package graph_test

import (
	"fmt"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// Gorgonia treats some shapes with a 1 in them as vectors or scalars.
func TestStockOpsBetweenOursAtThinShapes(t *testing.T) {
	for name, op := range map[string]func(h *graph.Node) (*graph.Node, error){
		"tanh":     gorgonia.Tanh,
		"square":   gorgonia.Square,
		"softplus": gorgonia.Softplus,
		"product": func(h *graph.Node) (*graph.Node, error) {
			return gorgonia.HadamardProd(h, gorgonia.Must(gorgonia.Sin(h)))
		},
		"sub":      func(h *graph.Node) (*graph.Node, error) { return gorgonia.Sub(h, gorgonia.Must(gorgonia.Sin(h))) },
		"constant": func(h *graph.Node) (*graph.Node, error) { return gorgonia.Mul(h, gorgonia.NewConstant(float32(3))) },
		"mean":     func(h *graph.Node) (*graph.Node, error) { return gorgonia.Mean(h) },
	} {
		for _, shape := range [][2]int{{1, 1}, {1, 3}, {3, 1}, {3, 2}} {
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				w, batch := randomParam("w", 2, shape[1]), dataset.Batch{"x": randomMatrix("x", shape[0], 2)}
				checkByFiniteDifferences(t, compile(t, func(g *graph.Graph) {
					h := g.Check(op(g.Affine(g.Input("x"), g.Param(w), nil)))
					g.Minimize(g.Mean(g.Mul(h, h)))
				}, batch), batch)
			})
		}
	}
}
