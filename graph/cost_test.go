package graph_test

import (
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

func TestReportCostPutsTheSumOfTheCostsFirst(t *testing.T) {
	w := graph.NewWeights("w", 1, 1)
	w.Value.Data[0] = 5
	for name, want := range map[string]float64{"cost": 5*3 + 5, "mean": 3} {
		program, err := graph.Compile(func(g *graph.Graph) {
			x := g.Input("x")
			g.Report("sum", g.Sum(x))
			g.Report("mean", g.Mean(x))
			g.Minimize(g.Mean(g.Affine(x, g.Param(w), g.Scale(g.Param(w), 0))))
			g.Minimize(g.Sum(g.Param(w)))
			g.ReportCost(name)
		}, map[string]int{"x": 1})
		if err != nil {
			t.Fatal(err)
		}
		results, err := program.Run(dataset.Batch{"x": {Rows: 2, Cols: 1, Data: []float32{2, 4}}}, graph.Step{})
		if err != nil {
			t.Fatal(err)
		}
		if got := results.Metric(name); got != want || !slices.Equal(program.Metrics()[:2], []string{name, "sum"}) {
			t.Errorf("%s is %g among %q; want %g, as the first", name, got, program.Metrics(), want)
		}
	}
}
