package tabular

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models/internal/task"
)

// spreads returns the network's output "spread", or else ones.
func (m Model) spreads(t *dataset.Table, like dataset.Matrix) (dataset.Matrix, error) {
	if m.isStack() || !slices.Contains(m.Model.Outputs(), task.Spread) {
		return dataset.Matrix{Rows: like.Rows, Cols: like.Cols, Data: slices.Repeat([]float32{1}, len(like.Data))}, nil
	}
	spreads, err := m.apply(task.Spread, t)
	if err == nil && (len(spreads.Data) != len(like.Data) || slices.ContainsFunc(spreads.Data, func(s float32) bool { return s <= 0 })) {
		err = fmt.Errorf("the output %q must hold a positive number for each target", task.Spread)
	}
	return spreads, err
}

// Errors returns (target − prediction) / spread for each of a regressor's targets, in the rows that have them.
// The spread is the network's output of that name, or else 1.
func (m Model) Errors(t *dataset.Table) ([][]float32, error) {
	if task.Of(m.Model).Predicts != prep.Numbers || m.Model.Preprocessing == nil {
		return nil, errors.New("only a regressor with its preprocessing has errors to fit intervals to")
	}
	labelled, _, err := m.Model.Preprocessing.Labelled(t)
	if err != nil || len(labelled) == 0 {
		return nil, err
	}
	t = t.Select(labelled)
	outputs, targets, _, err := m.predictLabelled(t)
	if err != nil {
		return nil, err
	}
	spreads, err := m.spreads(t, outputs)
	if err != nil {
		return nil, err
	}
	byTarget := make([][]float32, outputs.Cols)
	for k, output := range outputs.Data {
		byTarget[k%outputs.Cols] = append(byTarget[k%outputs.Cols], (targets.Data[k]-output)/spreads.Data[k])
	}
	return byTarget, nil
}

// FitIntervals stores in the model the [Model.Errors] of rows that it was not trained on, or 999 of their
// quantiles. It must not run while the model is in use.
func (m Model) FitIntervals(byTarget [][]float32) error {
	const most = 999
	kept := make([][]float32, len(byTarget))
	for j, all := range byTarget {
		all = slices.Sorted(slices.Values(all))
		for k, n := 1, min(len(all), most); k <= n; k++ {
			kept[j] = append(kept[j], all[k*(len(all)+1)/(n+1)-1])
		}
	}
	text, err := json.Marshal(kept)
	if err == nil {
		m.Model.Metadata[task.HeldOutErrors] = string(text)
	}
	return err
}

// PredictInterval is [Model.Predict] with the columns "lower" and "upper", between which about the given
// share of new rows' targets lie, if those rows are like the held-out ones (Lei et al. 2018). With
// several targets, the names end in _TARGET.
func (m Model) PredictInterval(t *dataset.Table, share float64) (*dataset.Table, error) {
	reaches, err := task.Reaches(m.Model, share)
	if err != nil {
		return nil, err
	}
	p := m.Model.Preprocessing
	outputs, err := m.predict(t)
	if err != nil {
		return nil, err
	}
	result, err := p.Predictions(outputs)
	if err != nil {
		return nil, err
	}
	spreads, err := m.spreads(t, outputs)
	if err != nil {
		return nil, err
	}
	for k, side := range []string{"lower", "upper"} {
		bounds := dataset.NewMatrix(outputs.Dims())
		for j, reach := range reaches[k] {
			for i := range bounds.Rows {
				bounds.Row(i)[j] = outputs.Row(i)[j] + reach*spreads.Row(i)[j]
			}
		}
		columns, err := p.Predictions(bounds)
		if err != nil {
			return nil, err
		}
		for _, c := range columns.Columns {
			c.Name = side + c.Name[len(task.Prediction):]
			result.Columns = append(result.Columns, c)
		}
	}
	return result, nil
}
