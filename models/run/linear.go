package run

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/baseline"
	"github.com/strata/strata/models/run/internal/baselines"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/tabular"
)

// startFromPCA carries out `network.init: pca`, and keeps a copy of the weights.
func (j *Job) startFromPCA(ctx context.Context) error {
	if j.Spec.Network.Init == "" {
		return nil
	}
	rows, err := j.tabular().Inputs(baselines.Sample(j.Model, j.tables.Train, j.memory.spare))
	if err != nil {
		return err
	}
	stack := j.Model.Layers()
	pca, err := baseline.FitPCA(ctx, rows, min(j.Model.Top[0].Inputs(), stack[0].Inputs()))
	if err != nil {
		return err
	}
	embed(pca, stack)
	for _, p := range j.Model.Params() {
		j.linear = append(j.linear, slices.Clone(p.Value.Data))
	}
	return nil
}

// embed makes an autoencoder compute what PCA does. The first units of each hidden layer carry
// the components: a linear unit c, or two rectified ones max(c, 0) and max(−c, 0). The
// others keep their random inputs, and reach the carriers and the output only as they learn.
func embed(pca *baseline.PCA, stack layers.Stack) {
	k := pca.Components.Rows
	signs := func(l *layers.Dense) []float32 {
		if _, rectified := l.Hidden.(layers.Rectified); rectified {
			return []float32{1, -1}
		}
		return []float32{1}
	}
	for i, l := range stack {
		weights, bias, out := l.Weights.Value, l.Bias.Value.Data, signs(l)
		cleared := len(out) * k
		if i == len(stack)-1 {
			cleared = copy(bias, pca.Mean)
		}
		for row := range weights.Rows {
			clear(weights.Row(row)[:cleared])
		}
		for c := range k {
			component := pca.Components.Row(c)
			if i == 0 {
				for side, sign := range out {
					for j, value := range component {
						weights.Row(j)[side*k+c] = sign * value
						bias[side*k+c] -= sign * value * pca.Mean[j]
					}
				}
				continue
			}
			for from, sign := range signs(stack[i-1]) {
				row := weights.Row(from*k + c)
				if i == len(stack)-1 {
					for j, value := range component {
						row[j] = sign * value
					}
					continue
				}
				for side, other := range out {
					row[side*k+c] = sign * other
				}
			}
		}
	}
}

// keepBetter goes back to PCA unless training has beaten it by more than chance, on the validation rows if there are any.
func (j *Job) keepBetter() error {
	const standardErrors = 2.5 // more than the usual two, as these rows may have chosen the epoch
	if j.linear == nil {
		return nil
	}
	rows := tables.Sample(cmp.Or(j.tables.Validation, j.tables.Train), 10_000)
	var errors [2][]float64
	for i := range errors { // the trained weights' and PCA's
		scored, err := tabular.Model{Model: j.Model}.Score(rows, tabular.ScoreOptions{Reconstruction: true})
		if err != nil {
			return err
		}
		errors[i] = scored.Columns[0].Numbers
		j.swapWeights()
	}
	floats.Sub(errors[1], errors[0])
	if gain, spread := stat.MeanStdDev(errors[1], nil); gain > standardErrors*stat.StdErr(spread, float64(rows.Len())) {
		return nil
	}
	j.swapWeights()
	j.runner.notef("training did not clearly improve on PCA, so the model keeps the weights that it started from")
	j.Model.Metadata[keptKey] = j.Spec.Network.Init
	return nil
}

func (j *Job) swapWeights() {
	for i, p := range j.Model.Params() {
		was := slices.Clone(p.Value.Data)
		copy(p.Value.Data, j.linear[i])
		j.linear[i] = was
	}
}

// keptKey marks in its metadata a model whose training was undone.
const keptKey = "kept"
