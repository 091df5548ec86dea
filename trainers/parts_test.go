package trainers_test

import (
	"math"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

func TestEachPartEndsOnItsOwnBestEpoch(t *testing.T) {
	// Every weight rises by 1 in each epoch. A metric is that of the weights before the epoch's step.
	early, late, other := graph.NewBias("early", 1), graph.NewBias("late", 1), graph.NewBias("other", 1)
	stage := trainers.Stage{
		Name: "rise", Schedule: trainers.Schedule{Optimizer: optimize.SGD{Rate: 1}, Epochs: 8},
		Parts: map[string][]*graph.Param{"from 2": {early}, "from 5": {late}},
		Graph: func(g *graph.Graph) {
			x := g.Input(dataset.Input)
			g.Minimize(g.Mean(g.Sub(x, g.Add(g.Param(other), g.Add(g.Param(early), g.Param(late))))))
			g.Report("from 2", g.Mean(g.Abs(g.Sub(g.Shift(x, 2), g.Param(early)))))
			g.Report("from 5", g.Mean(g.Abs(g.Sub(g.Shift(x, 5), g.Param(late)))))
		},
	}
	if _, err := new(trainers.Trainer).Run(t.Context(), trainers.Data{Train: dataset.Set{dataset.Input: dataset.NewMatrix(4, 1)}}, stage); err != nil {
		t.Fatal(err)
	}
	for p, want := range map[*graph.Param]float64{early: 3, late: 6, other: 8} {
		if got := float64(p.Value.Data[0]); math.Abs(got-want) > 1e-6 {
			t.Errorf("%s is %g; want %g", p.Name, got, want)
		}
	}
}
