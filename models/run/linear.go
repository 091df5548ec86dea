package run

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/baseline"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/tabular"
)

// linearStart is the PCA that a model started as, with the errors that training has to beat.
type linearStart struct {
	pca    *baseline.PCA
	errors []float64
}

// startFromPCA carries out `network.init: pca`.
func (j *Job) startFromPCA(ctx context.Context) error {
	if j.Spec.Network.Init == "" {
		return nil
	}
	// Unlike the baseline's, the sample ignores the memory, which must not change the weights.
	const mostValues, fewestRows = 50_000_000, 1000
	sample := tables.Sample(j.tables.Train, max(mostValues/j.Model.Preprocessing.Width(), fewestRows))
	var rows dataset.Rows
	var err error
	if encoded, ok := j.sources.Train.(dataset.Set); ok && sample == j.tables.Train {
		rows = encoded[dataset.Input]
	} else {
		rows, err = j.tabular().Inputs(sample)
	}
	if err != nil {
		return err
	}
	stack := j.Model.Layers()
	pca, err := baseline.FitPCA(ctx, rows, min(j.Model.Top[0].Inputs(), stack[0].Inputs()))
	if err != nil {
		return err
	}
	embed(pca, stack)
	j.linear = &linearStart{pca: pca}
	j.linear.errors, err = j.squaredErrors()
	return err
}

// squaredErrors judges the weights as they are, by the validation rows if there are any.
func (j *Job) squaredErrors() ([]float64, error) {
	rows := tables.Sample(cmp.Or(j.tables.Validation, j.tables.Train), 10_000)
	scored, err := tabular.Model{Model: j.Model}.Score(rows, tabular.ScoreOptions{Reconstruction: true})
	if err != nil {
		return nil, err
	}
	return scored.Columns[0].Numbers, nil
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
		if clear(bias[:min(cleared, len(bias))]); i == len(stack)-1 {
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

// keepBetter goes back to PCA unless training has beaten it by more than chance.
func (j *Job) keepBetter() error {
	const standardErrors = 2.5 // more than the usual two, as these rows may have chosen the epoch
	if j.linear == nil {
		return nil
	}
	gains, err := j.squaredErrors()
	if err != nil {
		return err
	}
	floats.SubTo(gains, j.linear.errors, gains)
	if gain, spread := stat.MeanStdDev(gains, nil); gain > standardErrors*stat.StdErr(spread, float64(len(gains))) {
		return nil
	}
	embed(j.linear.pca, j.Model.Layers())
	j.runner.notef("training did not clearly improve on PCA, so the model goes back to that")
	j.Model.Metadata[keptKey] = j.Spec.Network.Init
	return nil
}

// keptKey marks in its metadata a model whose training was undone.
const keptKey = "kept"
