package samples

import (
	"fmt"
	"maps"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/feed"
	"github.com/strata/strata/models/run/internal/report"
	"github.com/strata/strata/models/run/internal/tables"
)

// answers sets predictions beside their targets: all of a classifier's, and a sample of a regressor's.
func (g *gatherer) answers(all *dataset.Table) error {
	t := g.table
	switch g.does.Predicts {
	case prep.NoTarget:
		return nil
	case prep.Classes:
		t = tables.Sample(all, 100_000)
	}
	labelled, _, err := g.pipeline.Labelled(t)
	if err != nil || len(labelled) == 0 {
		return err
	}
	t = t.Select(labelled)
	fields, _, err := g.encode(t)
	if err != nil {
		return err
	}
	targets, err := g.pipeline.Targets(t)
	if err != nil {
		return err
	}
	if g.does.Predicts == prep.Classes {
		return g.confusion(fields, targets)
	}
	outputs, err := g.predict(fields)
	if err == nil {
		g.regression(dataset.Dense(targets), outputs)
	}
	return err
}

func (g *gatherer) predict(fields dataset.Source) (dataset.Matrix, error) {
	outputs, err := g.model.Model.Apply(task.Prediction, fields)
	if err == nil && outputs.Cols != g.pipeline.TargetWidth() {
		err = fmt.Errorf("the output \"prediction\" has %d columns, but the target has %d", outputs.Cols, g.pipeline.TargetWidth())
	}
	return outputs, err
}

func (g *gatherer) confusion(fields dataset.Set, targets dataset.Rows) error {
	g.Confusion.Classes = g.pipeline.Classes()
	if len(g.Confusion.Classes) > mostConfused {
		g.Confusion.Classes = nil
		return nil
	}
	for range g.Confusion.Classes {
		g.Confusion.Counts = append(g.Confusion.Counts, make([]int, len(g.Confusion.Classes)))
	}
	fields[dataset.Target] = targets
	return dataset.Scan(fields, slices.Sorted(maps.Keys(fields)), 128, func(_ int, b dataset.Batch) error {
		some := dataset.Set{}
		for field, values := range b {
			some[field] = values
		}
		outputs, err := g.predict(some)
		if err != nil {
			return err
		}
		actual := feed.Classes(b[dataset.Target])
		for i, predicted := range feed.Classes(outputs) {
			g.Confusion.Counts[actual[i]][predicted]++
		}
		return nil
	})
}

func (g *gatherer) regression(actual, predicted dataset.Matrix) {
	for j, step := range g.pipeline.TargetSteps() {
		target := report.Target{Name: g.pipeline.TargetNames()[j]}
		for i := range actual.Rows {
			target.Actual = append(target.Actual, float64(actual.Row(i)[j])*step.Scale+step.Shift)
			target.Predicted = append(target.Predicted, float64(predicted.Row(i)[j])*step.Scale+step.Shift)
		}
		g.Targets = append(g.Targets, target)
	}
}
