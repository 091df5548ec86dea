package trainers_test

import (
	"math"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// For y = w·x + b with the error e, the worst move is ε·sign(e)·w/|w|, and adds ε|w| to |e|.
func TestAnAdversarialStepOfALinearRegressor(t *testing.T) {
	const rate, distance = 0.01, 0.5
	for _, e := range []float64{2, -1, 0} {
		l := must(layers.New(layers.Config{Name: "l", Inputs: 2, Outputs: 1, Visible: layers.Linear{}, Hidden: layers.Linear{}}))
		w, x := []float64{3, 4}, []float64{1, -2}
		copy(l.Weights.Value.Data, []float32{3, 4})
		rows := dataset.Set{
			dataset.Input:  dataset.Matrix{Rows: 1, Cols: 2, Data: []float32{1, -2}},
			dataset.Target: dataset.Matrix{Rows: 1, Cols: 1, Data: []float32{float32(-5 - e)}},
		}
		stages := must(trainers.FineTuning{Schedule: sgd(rate, 1, 1), Adversarial: distance}.Stages(layers.Stack{l}, dataset.Target))
		epoch := run(t, &trainers.Trainer{}, trainers.Data{Train: rows, Validation: rows}, stages)[0].Epochs[0]

		move := 0.0
		if e != 0 {
			move = math.Copysign(distance, e)
		}
		worst, left := e+5*move, e-rate*2*(e+5*move)
		for j := range w {
			step := rate * 2 * worst * (x[j] + move*w[j]/5)
			if got := float64(l.Weights.Value.Data[j]); math.Abs(got-(w[j]-step)) > 1e-5 {
				t.Errorf("error %g: weight %d is %g, not %g", e, j, got, w[j]-step)
			}
			left -= step * x[j]
		}
		if moved, clean := epoch.Train["squared_error"], epoch.Validation["squared_error"]; math.Abs(moved-worst*worst) > 1e-4 || math.Abs(clean-left*left) > 1e-4 {
			t.Errorf("error %g: got %g in training and %g in validation; expected %g and %g", e, moved, clean, worst*worst, left*left)
		}
	}
}

func TestAnAdversarialStepRaisesTheCostUnderEveryVisibleType(t *testing.T) {
	for _, f := range families {
		x, _ := f.mixture(1, 20)
		first := func(distance float64) (float64, error) {
			l := must(layers.New(layers.Config{Name: "l", Inputs: familyCols, Outputs: 3, Visible: f.units, Init: layers.Normal(0.01)}))
			network := layers.Stack{l, l.Tied("back")}
			stages := must(trainers.FineTuning{Schedule: sgd(1e-9, 20, 1), Adversarial: distance}.Stages(network, dataset.Input))
			results, err := new(trainers.Trainer).Run(t.Context(), trainers.Data{Train: dataset.Set{dataset.Input: x}}, stages...)
			if err != nil {
				return 0, err
			}
			return results[0].Epochs[0].Train["cross_entropy"], nil
		}
		moved, err := first(2)
		if _, counts := f.units.(layers.Counted); counts {
			wantError(t, err, "word counts")
		} else if clean := must(first(0)); err != nil || !(moved > clean) {
			t.Errorf("%s: the cost goes from %g to %g: %v", f.units.Name(), clean, moved, err)
		}
	}
}

func TestAnAdversarialStepSurvivesAVanishingGradient(t *testing.T) {
	l := must(layers.New(layers.Config{Name: "l", Inputs: 1, Outputs: 1, Visible: layers.Linear{}, Hidden: layers.Linear{}}))
	l.Weights.Value.Data[0] = 1e-19
	rows := dataset.Set{dataset.Input: dataset.Matrix{Rows: 1, Cols: 1, Data: []float32{1}}, dataset.Target: dataset.NewMatrix(1, 1)}
	train(t, rows, must(trainers.FineTuning{Schedule: sgd(1e-9, 1, 1), Adversarial: 20}.Stages(layers.Stack{l}, dataset.Target)))
	if !allFinite(layers.Stack{l}) {
		t.Error("the weights are not finite")
	}
}

func TestAdversarialSettingsThatAreRefused(t *testing.T) {
	cg := trainers.Schedule{Optimizer: optimize.CG{}, Batch: 10, Epochs: 1}
	for want, f := range map[string]trainers.FineTuning{
		"distance is -1":       {Schedule: sgd(0.1, 10, 1), Adversarial: -1},
		"distance is NaN":      {Schedule: sgd(0.1, 10, 1), Adversarial: math.NaN()},
		"adversarial training": {Schedule: cg, Adversarial: 1},
	} {
		_, err := new(trainers.Trainer).Run(t.Context(), trainers.Data{Train: labelled(1, 10, 4, 2)}, must(f.Stages(newClassifier(4, 3, 2), dataset.Target))...)
		wantError(t, err, want)
	}
}
