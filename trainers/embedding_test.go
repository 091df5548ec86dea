package trainers_test

import (
	"math"
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// The ids 0 to 3 of 50 have the targets 3, 5, 3 and 5.
func embeddingTask(o optimize.Optimizer) (stage trainers.Stage, data trainers.Data, embed func(ids ...float32) []float32) {
	ids, targets, net := dataset.NewMatrix(400, 1), dataset.NewMatrix(400, 1), new(layers.Bank)
	for i := range ids.Rows {
		ids.Data[i], targets.Data[i] = float32(i%4), float32(3+i%2*2)
	}
	values := func(g *graph.Graph, x *graph.Node) *graph.Node { return net.Embed(g, "ids", x, 50, 1) }
	stage = trainers.Stage{Name: "embed", Schedule: trainers.Schedule{Optimizer: o, Batch: 20, Epochs: 30}, Graph: func(g *graph.Graph) {
		out := layers.Respond(g, layers.Linear{}, values(g, g.Input(dataset.Input)))
		g.Minimize(layers.SquaredError().Report(g, out, g.Input(dataset.Target)))
	}}
	return stage, trainers.Data{Train: dataset.Set{dataset.Input: ids, dataset.Target: targets}}, func(ids ...float32) []float32 {
		return apply(dataset.Matrix{Rows: 1, Cols: len(ids), Data: ids}, values).Data
	}
}

func within(got []float32, tolerance float64, want ...float32) bool {
	return slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance })
}

func TestAnEmbeddingLearnsItsIDsAndAFallbackAndLeavesOtherRowsAlone(t *testing.T) {
	falling := optimize.Anneal{Shape: optimize.Linear}
	adam := optimize.Adam{Rate: 0.2, Decay: 0.02, Anneal: falling}
	for name, o := range map[string]optimize.Optimizer{
		"sgd": optimize.SGD{Rate: 0.2, Momentum: 0.9, Decay: 0.001, Anneal: falling}, "adam": adam, "soap": optimize.SOAP{Adam: adam},
	} {
		stage, data, embed := embeddingTask(o)
		before := embed(40)[0]
		run(t, &trainers.Trainer{Seed: 1}, data, []trainers.Stage{stage})
		got := embed(0, 1, 2, 3, -1, 50, 40)
		// The best guess for an unseen id is the mean target.
		if !within(got[:4], 0.1, 3, 5, 3, 5) || !within(got[4:6], 0.3, 4, 4) || !within(got[6:], 1e-6, before) {
			t.Errorf("%s: the ids 0 to 3, two unseen ones and an unread one give %v, which began at %v", name, got, before)
		}
		together(2, func(trainer *trainers.Trainer, _ int) {
			stage, data, embed := embeddingTask(o)
			if _, err := trainer.Run(t.Context(), data, stage); err != nil || !within(embed(0, 1, 2, 3, -1, 50, 40), 1e-3, got...) {
				t.Errorf("%s: a group gives %v and %v, and one process %v", name, embed(0, 1, 2, 3, -1, 50, 40), err, got)
			}
		})
	}
}

func TestAnOptimiserThatIsNotLazyGetsAWholeTable(t *testing.T) {
	stage, data, embed := embeddingTask(optimize.CG{})
	stage.Schedule.Batch, stage.Schedule.Epochs = 400, 5
	run(t, &trainers.Trainer{Seed: 1}, data, []trainers.Stage{stage})
	if got := embed(0, 1, 2, 3); !within(got, 0.1, 3, 5, 3, 5) {
		t.Errorf("the ids give %v", got)
	}
}
