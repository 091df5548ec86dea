package run

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/models/tabular"
)

// CrossValidation is the result of [Runner.CrossValidate].
type CrossValidation struct {
	// Mean and Deviation, the sample's, are over the folds that have the metric.
	Mean      map[string]float64 `json:"mean"`
	Deviation map[string]float64 `json:"deviation"`
	Folds     []tabular.Metrics  `json:"folds"`
}

// CrossValidate trains a spec once for each fold of its rows, with that fold as the test rows. The spec's own
// test rows take no part. Groups stay whole, and with data.time each fold is predicted from the rows before it.
// The folder dir records the folds that have ended, so that the same call goes on after an interruption.
func (r *Runner) CrossValidate(ctx context.Context, s *spec.Spec, folds int, dir string) (*CrossValidation, error) {
	if folds < 2 {
		return nil, inputError(fmt.Errorf("the number of folds is %d; expected 2 or more", folds))
	} else if spec.Value(s.Data.Stream) {
		return nil, inputError(s.Errorf("data.stream", "cross-validation holds its rows in memory; remove data.stream, or take fewer with data.rows"))
	}
	s = steady(s)
	one := s.Clone()
	one.Data.Test, one.Data.TestFraction, one.Data.Rows = "", 1/float64(folds), 0
	resolved, _, err := resolve(one)
	if err != nil {
		return nil, inputError(err)
	}
	held := s.Clone()
	keepReading(held)
	source, err := r.open(ctx, held)
	if err != nil {
		return nil, inputError(err)
	}
	all, err := source.CrossFolds(ctx, held, folds)
	if err != nil {
		return nil, inputError(err)
	}
	prepare := func(fold int) (*Job, error) {
		t, err := source.SplitFold(ctx, resolved, all, fold)
		if err != nil {
			return nil, inputError(err)
		}
		return r.prepareOn(ctx, one, t, nil)
	}
	j, err := prepare(0) // so that a mistake leaves no folder
	if err != nil {
		return nil, err
	}
	f, st, err := r.openStudy(dir, s, tables.Tables{Train: all.Train}, question{Folds: folds})
	if err != nil {
		return nil, err
	}
	defer f.release()
	for fold := len(st.Folds); fold < folds; fold++ {
		var metrics tabular.Metrics
		if fold > 0 {
			j, err = prepare(fold)
		}
		if err == nil {
			_, err = j.trainQuietly(ctx, f.checkpointOf(fold+1))
		}
		if err == nil {
			metrics, err = j.evaluate(ctx, j.tables.Test, false)
		}
		if err != nil {
			return nil, fmt.Errorf("fold %d: %w", fold+1, err)
		}
		st.Folds = append(st.Folds, metrics)
		if err := f.record(st, f.checkpointOf(fold+1)); err != nil {
			return nil, err
		}
		r.notef("fold %d of %d: %s", fold+1, folds, oneLine(metrics.Overall))
	}
	result, values := &CrossValidation{map[string]float64{}, map[string]float64{}, st.Folds}, map[string][]float64{}
	for _, metrics := range st.Folds {
		for name, value := range metrics.Overall {
			values[name] = append(values[name], value)
		}
	}
	for name, all := range values {
		if result.Mean[name] = stat.Mean(all, nil); len(all) > 1 {
			result.Deviation[name] = stat.StdDev(all, nil)
		}
	}
	return result, nil
}
