package graph_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

func TestACompoundGivesEachResultAndKeepsItsStateAtEveryBatchSize(t *testing.T) {
	program, err := graph.Compile(func(g *graph.Graph) {
		rows, _ := graph.Dims(g.Input("x"))
		results := g.ApplyCompound(graph.Compound{
			Name: "number the rows", Rows: rows, Results: []graph.CompoundResult{{Name: "number", Cols: 1}, {Name: "reversed", Cols: 2}},
			State: graph.NewBias("rows so far", 1),
			Run: func(out, in []graph.Matrix, _ graph.Draws) {
				for i := range rows {
					out[2].Data[0]++
					out[0].Row(i)[0], out[1].Row(i)[0], out[1].Row(i)[1] = out[2].Data[0], in[0].Row(i)[1], in[0].Row(i)[0]
				}
			},
		}, g.Input("x"))
		g.Output("number", results[0])
		g.Output("reversed", results[1])
	}, map[string]int{"x": 2})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ x, number, reversed []float32 }{
		{[]float32{5, 6}, []float32{1}, []float32{6, 5}},
		{[]float32{1, 2, 3, 4, 5, 6}, []float32{2, 3, 4}, []float32{2, 1, 4, 3, 6, 5}},
	} {
		results, err := program.Run(dataset.Batch{"x": {Rows: len(c.number), Cols: 2, Data: c.x}}, graph.Step{})
		if err != nil {
			t.Fatal(err)
		}
		if number, reversed := results.Matrix("number").Data, results.Matrix("reversed").Data; !slices.Equal(number, c.number) || !slices.Equal(reversed, c.reversed) {
			t.Errorf("%v gave %v and %v", c, number, reversed)
		}
	}
	if state := program.State(); len(state) != 1 || state[0].Value.Data[0] != 4 {
		t.Errorf("the program's state is %v; expected the count of 4 rows", state)
	}
}

func TestACompoundThatCannotRunIsRefused(t *testing.T) {
	nothing := func(_, _ []graph.Matrix, _ graph.Draws) {}
	for want, c := range map[string]graph.Compound{
		"no Run":           {Rows: 1, Results: []graph.CompoundResult{{Name: "a", Cols: 1}}},
		`empty result "b"`: {Rows: 1, Results: []graph.CompoundResult{{Name: "a", Cols: 2}, {Name: "b", Cols: -1}}, Run: nothing},
		"empty result":     {Rows: 1, Run: nothing},
	} {
		_, err := graph.Compile(func(g *graph.Graph) { g.ApplyCompound(c, g.Input("x")) }, map[string]int{"x": 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; expected one with %q", err, want)
		}
	}
}
