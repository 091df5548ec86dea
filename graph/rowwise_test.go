package graph_test

import (
	"testing"

	"github.com/strata/strata/graph"
)

func TestRowwise(t *testing.T) {
	w := graph.NewWeights("w", 3, 3)
	for name, c := range map[string]struct {
		build func(g *graph.Graph, x *graph.Node) *graph.Node
		want  bool
	}{
		"a layer": {func(g *graph.Graph, x *graph.Node) *graph.Node {
			return g.Softmax(g.LayerNorm(g.Affine(g.Dropout(x, 0.5), g.Transpose(g.Param(w)), nil), nil, nil))
		}, true},
		"a sum of rows": {func(g *graph.Graph, x *graph.Node) *graph.Node { return g.Sub(x, g.SumRows(x)) }, false},
		"attention": {func(g *graph.Graph, x *graph.Node) *graph.Node {
			return g.Affine(g.AffineTransposed(x, x, nil), x, nil)
		}, false},
		"another's row": {func(g *graph.Graph, x *graph.Node) *graph.Node { return g.Lookup(x, g.Columns(x, 0, 1)) }, false},
		"noise":         {func(g *graph.Graph, x *graph.Node) *graph.Node { return g.Add(x, g.Normal(x)) }, false},
		"an unknown op": {func(g *graph.Graph, x *graph.Node) *graph.Node {
			rows, cols := graph.Dims(x)
			return g.Apply(graph.Op{Name: "own", Rows: rows, Cols: cols, Run: func(graph.Matrix, []graph.Matrix, graph.Draws) {}}, x)
		}, false},
	} {
		p, err := graph.Compile(func(g *graph.Graph) { g.Output("y", c.build(g, g.Input("x"))) }, map[string]int{"x": 3}, "y")
		if err != nil || p.Rowwise() != c.want {
			t.Errorf("%s: want %t: %v", name, c.want, err)
		}
	}
}
