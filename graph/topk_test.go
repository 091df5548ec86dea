package graph_test

import (
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

func TestTopKSortsAndBreaksTiesByColumn(t *testing.T) {
	batch := dataset.Batch{dataset.Input: dataset.Matrix{Rows: 3, Cols: 5, Data: []float32{1, 2, 3, 4, 5, -1, -2, -3, -4, -5, 2, 7, 2, 7, 2}}}
	program := compile(t, func(g *graph.Graph) { g.Output("both", g.Concat(g.TopK(g.Input(dataset.Input), 3))) }, batch)
	want := []float32{5, 4, 3, 4, 3, 2, -1, -2, -3, 0, 1, 2, 7, 7, 2, 1, 3, 0}
	if got := must(program.Run(batch, graph.Step{})).Matrix("both").Data; !slices.Equal(got, want) {
		t.Errorf("the values and columns are %v; want %v", got, want)
	}
}
