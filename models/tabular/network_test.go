package tabular_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/tabular"
	"github.com/strata/strata/rbmgraph"
)

func defined(widths map[string]int, define graph.Definition) tabular.Model {
	return tabular.Model{Model: must(models.Define(models.Network{Name: "mine", Widths: widths, Graph: define}))}
}

func prepared(m tabular.Model, training string, task prep.Task) tabular.Model {
	task.Low, task.High = math.Inf(-1), math.Inf(1)
	p, _, err := prep.Fit(table(training), prep.Options{Scale: "none"}, task)
	m.Model.Preprocessing = must(p, err)
	return m
}

// halving keeps the first of two inputs as its code, and reconstructs half of each.
func halving(field string) tabular.Model {
	return defined(map[string]int{field: 2}, func(g *graph.Graph) {
		x := g.Input(field)
		g.Output("code", g.Columns(x, 0, 1))
		g.Output("reconstruction", g.Scale(x, 0.5))
		g.Output("spread", g.Mul(x, x))
		g.Report("total", g.Mean(x))
	})
}

func wantColumn(t *testing.T, got *dataset.Table, name string, want ...float64) {
	t.Helper()
	if column, err := got.Column(name); err != nil || !slices.Equal(column.Numbers, want) {
		t.Errorf("%s is %v (%v); want %v", name, column.Numbers, err, want)
	}
}

func TestANetworksOutputsServeByTheirNames(t *testing.T) {
	const rows = "a,b|2,4|6,0"
	for _, m := range []tabular.Model{halving(dataset.Input), halving("x"), prepared(halving(dataset.Input), rows, prep.Task{})} {
		wantColumn(t, must(m.Encode(table(rows))), "code_1", 2, 6)
		wantColumn(t, must(m.Output("spread", table(rows))), "spread_2", 16, 0)
		wantColumn(t, must(m.Score(table(rows), tabular.ScoreOptions{})), "score", 1+4, 9)
		if got := must(m.Evaluate(t.Context(), table(rows))); got.Rows != 2 || got.Overall["squared_error"] != 7 || got.Overall["total"] != 6 {
			t.Errorf("the metrics are %v", got)
		}
	}
	m := prepared(halving(dataset.Input), rows, prep.Task{})
	wantColumn(t, must(m.Reconstruct(table("b,a|4,2"))), "a", 1)
	wantColumn(t, must(m.Score(table("a,b|2,|,4"), tabular.ScoreOptions{})), "score", 1, 4)
}

func TestANetworksOwnScoreComesFirst(t *testing.T) {
	m := prepared(defined(map[string]int{dataset.Input: 1}, func(g *graph.Graph) {
		g.Output("reconstruction", g.Scale(g.Input(dataset.Input), 0))
		g.Output("score", g.Scale(g.Input(dataset.Input), -1))
	}), "a,odd|1,1|2,0|3,0", prep.Task{Targets: []string{"odd"}})
	rows := table("a,odd|1,1|2,0|3,0")
	scored := must(m.Score(rows, tabular.ScoreOptions{Threshold: new(-1.5)}))
	wantColumn(t, scored, "score", -1, -2, -3)
	wantColumn(t, scored, "anomaly", 1, 0, 0)
	if got := must(m.Evaluate(t.Context(), rows)).Overall; got["auc"] != 1 {
		t.Errorf("the metrics are %v", got)
	}
}

func TestAPredictionIsJudgedAsThePreprocessingsTarget(t *testing.T) {
	const rows = "p,q,kind|0.75,0.25,ash|0.5,0.25,elm|0,1,elm|1,0,"
	m := prepared(defined(map[string]int{dataset.Input: 2, dataset.Target: 2}, func(g *graph.Graph) {
		g.Output("prediction", g.Scale(g.Input(dataset.Input), 1))
		g.Report("right", g.Mean(g.Mul(g.Input(dataset.Input), g.Input(dataset.Target))))
	}), rows, prep.Task{Targets: []string{"kind"}, Kind: prep.Classes})
	if got := must(m.Predict(table("p,q|0.25,0.75"))).Columns[0].Text; !slices.Equal(got, []string{"elm"}) {
		t.Errorf("the prediction is %q", got)
	}
	got := must(m.Evaluate(t.Context(), table(rows)))
	if got.Rows != 3 || got.Overall["error_rate"] != 1.0/3 || math.Abs(got.Overall["right"]-2.0/3) > 1e-6 || got.Detail["recall"]["elm"] != 0.5 {
		t.Errorf("the metrics are %v", got)
	}
	if _, err := m.Predict(table("p,q|-3,2")); err == nil || !strings.Contains(err.Error(), "probabilities") {
		t.Errorf("logits gave %v", err)
	}
}

func TestSeveralFieldsComeFromColumnsOfTheirNames(t *testing.T) {
	m := defined(map[string]int{"left": 2, "right": 2, dataset.Target: 2}, func(g *graph.Graph) {
		gap := g.Sub(g.Input("left"), g.Input("right"))
		g.Output("alike", g.SumColumns(gap))
		g.Report("chosen", g.Mean(g.Mul(gap, g.Input(dataset.Target))))
	})
	rows := table("right_1,right_2,left_2,left_1,target|1,2,30,10,1")
	wantColumn(t, must(m.Output("alike", rows)), "alike", 37)
	if got := must(m.Evaluate(t.Context(), rows)).Overall; got["chosen"] != 28 {
		t.Errorf("the metrics are %v", got)
	}
	if _, err := m.Output("alike", table("left_1,left_2,c,d|1,2,3,4")); err == nil || !strings.Contains(err.Error(), "right_1 to right_2") {
		t.Errorf("a missing field gave %v", err)
	}
}

func TestWhatANetworkLacksIsRefused(t *testing.T) {
	rows := table("a,b|2,4")
	m := prepared(defined(map[string]int{dataset.Input: 2}, func(g *graph.Graph) { g.Output("spread", g.Exp(g.Input(dataset.Input))) }), "a,b|2,4|1,3", prep.Task{})
	second := func(_ any, err error) error { return err }
	for i, err := range []error{
		second(m.Encode(rows)), second(m.Predict(rows)), second(m.Reconstruct(rows)), second(m.Features(1, rows)),
		second(m.Score(rows, tabular.ScoreOptions{})), second(m.Evaluate(t.Context(), rows)),
	} {
		if err == nil || !strings.Contains(err.Error(), `["spread"]`) {
			t.Errorf("call %d gave %v, and no list of the outputs", i+1, err)
		}
	}
	for i, err := range []error{
		second(m.Decode(rows)), second(m.Impute(t.Context(), table("a,b|2,"), rbmgraph.Gibbs{})),
		second(m.Sample(t.Context(), 1, rbmgraph.Gibbs{})), second(m.Score(rows, tabular.ScoreOptions{FreeEnergy: true})),
	} {
		if err == nil {
			t.Errorf("call %d, which needs layers, was not refused", i+1)
		}
	}
}
