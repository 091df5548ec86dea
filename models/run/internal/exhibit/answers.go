package exhibit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/internal/report"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/feed"
	"github.com/strata/strata/models/run/internal/tables"
)

// answers sets predictions beside their targets: all of a classifier's, and a sample of a regressor's.
func (e *exhibit) answers(all *dataset.Table) error {
	t := e.table
	switch e.does.Predicts {
	case prep.NoTarget:
		return nil
	case prep.Classes:
		t = tables.Sample(all, 100_000)
	}
	labelled, _, err := e.pipeline.Labelled(t)
	if err != nil || len(labelled) == 0 {
		return err
	}
	t = t.Select(labelled)
	fields, _, err := e.encode(t)
	if err != nil {
		return err
	}
	targets, err := e.pipeline.Targets(t)
	if err != nil {
		return err
	}
	if e.does.Predicts == prep.Classes {
		return e.confusion(fields, targets)
	}
	outputs, err := e.predict(fields)
	if err == nil {
		e.regression(dataset.Dense(targets), outputs)
	}
	return err
}

func (e *exhibit) predict(fields dataset.Source) (dataset.Matrix, error) {
	outputs, err := e.model.Model.Apply(task.Prediction, fields)
	if err == nil && outputs.Cols != e.pipeline.TargetWidth() {
		err = fmt.Errorf("the output \"prediction\" has %d columns, but the target has %d", outputs.Cols, e.pipeline.TargetWidth())
	}
	return outputs, err
}

func (e *exhibit) confusion(fields dataset.Set, targets dataset.Rows) error {
	e.Confusion.Classes = e.pipeline.Classes()
	if len(e.Confusion.Classes) > mostConfused {
		e.Confusion.Classes = nil
		return nil
	}
	for range e.Confusion.Classes {
		e.Confusion.Counts = append(e.Confusion.Counts, make([]int, len(e.Confusion.Classes)))
	}
	fields[dataset.Target] = targets
	return dataset.Scan(fields, slices.Sorted(maps.Keys(fields)), 128, func(_ int, b dataset.Batch) error {
		some := dataset.Set{}
		for field, values := range b {
			some[field] = values
		}
		outputs, err := e.predict(some)
		if err != nil {
			return err
		}
		actual := feed.Classes(b[dataset.Target])
		for i, predicted := range feed.Classes(outputs) {
			e.Confusion.Counts[actual[i]][predicted]++
		}
		return nil
	})
}

func (e *exhibit) regression(actual, predicted dataset.Matrix) {
	for j, step := range e.pipeline.TargetSteps() {
		target := report.Target{Name: e.pipeline.TargetNames()[j]}
		for i := range actual.Rows {
			target.Actual = append(target.Actual, float64(actual.Row(i)[j])*step.Scale+step.Shift)
			target.Predicted = append(target.Predicted, float64(predicted.Row(i)[j])*step.Scale+step.Shift)
		}
		e.Targets = append(e.Targets, target)
	}
}
