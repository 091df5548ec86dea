package graph_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

func TestATablesUpdateGoesOnlyToTheRowsRead(t *testing.T) {
	const count = 1000
	table := randomParam("table", count, 2)
	batch := dataset.Batch{
		"one": {Rows: 3, Cols: 1, Data: []float32{7, 999, 7}},
		"two": {Rows: 3, Cols: 2, Data: []float32{0, 7, 5, 5, 999, 0}},
		"w":   {Rows: 3, Cols: 2, Data: []float32{1, 2, 10, 20, 100, 200}},
	}
	lookups := func(g *graph.Graph) {
		g.Minimize(g.Sum(g.Mul(g.Lookup(g.Param(table), g.Input("one")), g.Input("w"))))
		g.Minimize(g.Sum(g.Lookup(g.Param(table), g.Input("two"))))
	}
	program := compile(t, lookups, batch)
	for _, sparse := range []bool{true, false} {
		got, want := map[int][]float32{}, map[int][]float32{0: {2, 2}, 5: {2, 2}, 7: {102, 203}, 999: {11, 21}}
		for id := range count {
			if want[id] == nil && !sparse {
				want[id] = []float32{0, 0}
			}
		}
		must(program.Run(batch, graph.Step{Sparse: sparse, Update: func(_ *graph.Param, offset int, direction []float32) {
			got[offset/2] = append(got[offset/2], direction...)
		}}))
		if !maps.EqualFunc(got, want, slices.Equal) {
			t.Errorf("sparse %v: %d rows got a direction, and row 7 %v", sparse, len(got), got[7])
		}
	}
	for _, n := range must(program.Describe(3)) {
		if n.Kind == graph.KindOp && slices.Contains(n.Shape, count) {
			t.Errorf("%s is as large as the table", n.Name)
		}
	}
	penalised := compile(t, func(g *graph.Graph) { lookups(g); g.Minimize(g.Sum(g.Param(table))) }, batch)
	if len(program.Tables()) != 1 || len(penalised.Tables()) != 0 {
		t.Errorf("the tables are %v, and with a cost of all rows %v", program.Tables(), penalised.Tables())
	}
}
