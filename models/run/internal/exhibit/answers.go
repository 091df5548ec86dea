package exhibit

import (
	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/report"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/run/internal/feed"
	"github.com/strata/strata/models/run/internal/tables"
)

// answers sets predictions beside their targets: all of a classifier's, and a sample of a regressor's.
func (e *exhibit) answers(all *dataset.Table) error {
	t := e.table
	if e.model.Model.Head() == models.Classifier {
		t = tables.Sample(all, 100_000)
	}
	labelled, _, err := e.pipeline.Labelled(t)
	if err != nil || len(labelled) == 0 {
		return err
	}
	t = t.Select(labelled)
	inputs, err := e.model.Inputs(t)
	if err != nil {
		return err
	}
	targets, err := e.pipeline.Targets(t)
	if err != nil {
		return err
	}
	if e.model.Model.Head() == models.Classifier {
		return e.confusion(inputs, targets)
	}
	outputs, err := e.model.Model.Predict(inputs)
	if err == nil {
		e.regression(dataset.Dense(targets), outputs)
	}
	return err
}

func (e *exhibit) confusion(inputs, targets dataset.Rows) error {
	e.Confusion.Classes = e.pipeline.Classes()
	if len(e.Confusion.Classes) > mostConfused {
		e.Confusion.Classes = nil
		return nil
	}
	for range e.Confusion.Classes {
		e.Confusion.Counts = append(e.Confusion.Counts, make([]int, len(e.Confusion.Classes)))
	}
	set := dataset.Set{dataset.Input: inputs, dataset.Target: targets}
	return dataset.Scan(set, []string{dataset.Input, dataset.Target}, 128, func(_ int, b dataset.Batch) error {
		outputs, err := e.model.Model.Predict(b[dataset.Input])
		actual := feed.Classes(b[dataset.Target])
		for i, predicted := range feed.Classes(outputs) {
			e.Confusion.Counts[actual[i]][predicted]++
		}
		return err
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
