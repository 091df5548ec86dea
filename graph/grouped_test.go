package graph_test

import (
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// The sizes cross the kernel's strips and vectors, which the table's small operands do not.
func TestGroupedIsOneProductForEachGroup(t *testing.T) {
	for _, size := range [][4]int{{37, 3, 70, 131}, {9, 5, 1, 20}, {200, 2, 33, 1}} {
		rows, groups, inner, cols := size[0], size[1], size[2], size[3]
		x, w := randomParam("x", rows, groups*inner), randomParam("w", groups*inner, cols)
		factors := randomMatrix("factors", rows, groups*cols)
		batch := dataset.Batch{dataset.Input: factors}
		program := must(graph.Compile(func(g *graph.Graph) {
			y := g.Grouped(g.Param(x), g.Param(w), groups)
			g.Output("y", y)
			g.Minimize(g.Add(g.Sum(g.Mul(y, g.ConstantMatrix(factors))), g.Sum(g.Input(dataset.Input))))
		}, map[string]int{dataset.Input: factors.Cols}))
		got := map[*graph.Param][]float32{x: make([]float32, len(x.Value.Data)), w: make([]float32, len(w.Value.Data))}
		results := must(program.Run(batch, graph.Step{Update: func(p *graph.Param, at int, d []float32) { copy(got[p][at:], d) }}))

		y, dx, dw := dataset.NewMatrix(factors.Dims()), dataset.NewMatrix(x.Value.Dims()), dataset.NewMatrix(w.Value.Dims())
		for i := range rows {
			for k := range groups * inner {
				for j := range cols {
					at := k/inner*cols + j
					y.Row(i)[at] += x.Value.Row(i)[k] * w.Value.Row(k)[j]
					dx.Row(i)[k] += factors.Row(i)[at] * w.Value.Row(k)[j]
					dw.Row(k)[j] += factors.Row(i)[at] * x.Value.Row(i)[k]
				}
			}
		}
		expectClose(t, "the product", results.Matrix("y").Data, y.Data, 1e-4)
		expectClose(t, "the gradient for x", got[x], dx.Data, 1e-4)
		expectClose(t, "the gradient for w", got[w], dw.Data, 1e-4)
	}
}

func TestInterleave(t *testing.T) {
	batch := dataset.Batch{dataset.Input: {Rows: 1, Cols: 12, Data: []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}}}
	program := compile(t, func(g *graph.Graph) { g.Output("y", g.Interleave(g.Input(dataset.Input), 2, 3)) }, batch)
	expectClose(t, "2 groups of 3 parts", must(program.Run(batch, graph.Step{})).Matrix("y").Data, []float32{1, 2, 7, 8, 3, 4, 9, 10, 5, 6, 11, 12}, 0)
}
