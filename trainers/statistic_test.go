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

// tracked is a classifier with a running mean of its hidden units, as batch norm keeps.
type tracked struct {
	network layers.Stack
	mean    *graph.Param
}

func newTracked() tracked {
	mean := graph.NewWeights("mean", 1, 4)
	mean.Statistic = true
	copy(mean.Value.Data, []float32{1, -1, 2, 0})
	return tracked{newClassifier(6, 4, 2), mean}
}

func (m tracked) stages(s trainers.Schedule) []trainers.Stage {
	return []trainers.Stage{{Name: "track", Schedule: s, Rates: map[string]float64{"mean": 7}, Graph: func(g *graph.Graph) {
		h := m.network[0].Mean(g, g.Input(dataset.Input))
		rows, _ := graph.Dims(h)
		g.Descend(m.mean, g.Scale(g.Sub(g.Param(m.mean), g.Scale(g.SumRows(h), 1/float64(rows))), 0.1))
		g.Minimize(layers.CrossEntropy().Report(g, m.network[1].Output(g, h), g.Input(dataset.Target)))
	}}}
}

// follow moves a float64 running mean towards that of the hidden units on some rows.
func (m tracked) follow(mean vector, rows dataset.Matrix) {
	l := newLevel(m.network[0], usualSign)
	for j := range mean {
		mean[j] *= 0.9
		for i := range rows.Rows {
			mean[j] += 0.1 / (1 + math.Exp(-l.input(widen(rows.Row(i), 1))[j])) / float64(rows.Rows)
		}
	}
}

func (m tracked) expect(t *testing.T, want vector) {
	t.Helper()
	if !slices.EqualFunc(m.mean.Value.Data, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-5 }) {
		t.Errorf("the running mean is %g; expected %g", m.mean.Value.Data, want)
	}
}

func TestAStatisticTakesItsDirectionAsItIsAloneAndInAGroup(t *testing.T) {
	rows := labelled(1, 30, 6, 2)
	adam := optimize.Adam{Rate: 0.05, Decay: 0.5, Anneal: optimize.Anneal{Shape: optimize.Cosine}}
	for name, o := range map[string]optimize.Optimizer{
		"sgd": optimize.SGD{Rate: 0.3, Momentum: 0.9, Decay: 0.1}, "adam": adam, "soap": optimize.SOAP{Adam: adam}, "cg": optimize.CG{},
	} {
		t.Run(name, func(t *testing.T) {
			schedule := trainers.Schedule{Optimizer: o, Batch: 10, Epochs: 2, InOrder: true}
			for _, size := range []int{1, 3} { // 3 divides no batch
				together(size, func(trainer *trainers.Trainer, _ int) {
					m, plain := newTracked(), newClassifier(6, 4, 2)
					if _, err := trainer.Run(t.Context(), trainers.Data{Train: rows}, fineTuning(plain, schedule)...); err != nil {
						t.Error(err)
					}
					want := widen(m.mean.Value.Data, 1)
					next := func(step int) {
						if step < 6 {
							m.follow(want, rows[dataset.Input].(dataset.Matrix).Slice(step%3*10, step%3*10+10))
						}
					}
					next(0)
					trainer.Observer.Step = next
					if _, err := trainer.Run(t.Context(), trainers.Data{Train: rows}, m.stages(schedule)...); err != nil {
						t.Error(err)
					}
					if m.expect(t, want); !slices.Equal(bits(m.network), bits(plain)) {
						t.Errorf("among %d processes, the statistic changed the weights by %g", size, distance(m.network, plain))
					}
				})
			}
		})
	}
}

func TestAStatisticIsAveragedOverAGroupThatStepsApart(t *testing.T) {
	rows, schedule := labelled(1, 30, 6, 2), sgd(0.5, 10, 1)
	schedule.InOrder = true
	together(2, func(trainer *trainers.Trainer, _ int) {
		m := newTracked()
		m.network[0].Freeze(true) // so that the mean of the two running means is that of whole batches
		want := widen(m.mean.Value.Data, 1)
		for step := range 3 {
			m.follow(want, rows[dataset.Input].(dataset.Matrix).Slice(step*10, step*10+10))
		}
		trainer.AverageEvery = 2
		if _, err := trainer.Run(t.Context(), trainers.Data{Train: rows}, m.stages(schedule)...); err != nil {
			t.Error(err)
		}
		m.expect(t, want)
	})
}

func TestAStatisticSurvivesACheckpoint(t *testing.T) {
	rows, schedule := labelled(1, 30, 6, 2), trainers.Schedule{Optimizer: optimize.Adam{Rate: 0.05}, Batch: 10, Epochs: 3}
	whole, resumed := newTracked(), newTracked()
	run(t, &trainers.Trainer{}, trainers.Data{Train: rows}, whole.stages(schedule))
	saved := interrupt(t, 4, rows, newTracked().stages(schedule))
	run(t, &trainers.Trainer{Resume: saved}, trainers.Data{Train: rows}, resumed.stages(schedule))
	if !slices.Equal(whole.mean.Value.Data, resumed.mean.Value.Data) {
		t.Errorf("the resumed run ends on %g; expected %g", resumed.mean.Value.Data, whole.mean.Value.Data)
	}
}

func TestAStatisticGoesBackToTheBestEpoch(t *testing.T) {
	// The validation labels are all wrong, so training soon makes them worse.
	data := trainers.Data{Train: labelled(1, 30, 6, 2), Validation: labelled(2, 10, 6, 2)}
	for i := range 10 {
		slices.Reverse(data.Validation.(dataset.Set)[dataset.Target].(dataset.Matrix).Row(i))
	}
	m, schedule := newTracked(), sgd(0.5, 10, 50)
	schedule.Patience = 2
	var history [][]float32
	r := run(t, &trainers.Trainer{Observer: trainers.Observer{Epoch: func(trainers.Epoch) error {
		history = append(history, slices.Clone(m.mean.Value.Data))
		return nil
	}}}, data, m.stages(schedule))[0]
	if got := m.mean.Value.Data; !slices.Equal(got, history[r.Best-1]) || slices.Equal(got, history[len(history)-1]) {
		t.Errorf("the running mean is %g; expected that of epoch %d in %g", got, r.Best, history)
	}
}

func TestNoGradientReachesAStatistic(t *testing.T) {
	m := newTracked()
	stages := m.stages(sgd(0.5, 10, 1))
	track := stages[0].Graph
	stages[0].Graph = func(g *graph.Graph) { track(g); g.Minimize(g.Sum(g.Param(m.mean))) }
	rows, want := labelled(1, 10, 6, 2), widen(m.mean.Value.Data, 1)
	m.follow(want, rows[dataset.Input].(dataset.Matrix))
	train(t, rows, stages)
	m.expect(t, want)
}
