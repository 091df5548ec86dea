// Package exhibit puts a trained model to work on some of a run's rows, and
// gathers what the report shows of that.
package exhibit

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/internal/report"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/feed"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/tabular"
)

// How much of each thing a report shows.
const (
	shownRows    = 5000
	activityRows = 1000
	shownImages  = 30
	shownWords   = 8
	shownUnits   = 50
	shownClasses = 30
	// A confusion matrix grows with the square of its classes.
	mostConfused = 2000
	// With fewer validation rows than this, the training rows make the better map of codes.
	fewestShown = 200
)

// exhibit gathers what shows a trained model at work.
type exhibit struct {
	report.Samples
	model    tabular.Model
	pipeline *prep.Pipeline
	does     task.Task
	table    *dataset.Table
	// fields holds the table's inputs, and its targets where a network defined in Go reads them.
	fields dataset.Set
	// labels index classes, by row.
	classes []string
	labels  []int
}

// Samples shows the model on the rows that it saw least of. The label's column, if any, colours the codes.
func Samples(ctx context.Context, m *models.Model, t tables.Tables, label string) (report.Samples, error) {
	e := exhibit{model: tabular.Model{Model: m}, pipeline: m.Preprocessing, does: task.Of(m)}
	split, all := t.Fairest()
	if split == "validation" && all.Len() < fewestShown && e.does.Predicts == prep.NoTarget {
		split, all = "train", t.Train
	}
	e.Split = split
	e.Image.Height, e.Image.Width, e.Image.Channels = e.pipeline.ImageShape()
	var err error
	if e.fields, e.table, err = e.encode(tables.Sample(all, shownRows)); err != nil {
		return report.Samples{}, err
	}
	e.label(label)
	err = errors.Join(e.activity(), e.codes(), e.images(), e.answers(all))
	if err == nil {
		err = errors.Join(e.scores(), e.words(), e.generated(ctx))
	}
	if err != nil {
		return report.Samples{}, err
	}
	setUpright(&e.Samples, t.Train)
	return e.Samples, nil
}

// encode returns the fields that the model's outputs may read, and the rows that have them.
func (e *exhibit) encode(t *dataset.Table) (set dataset.Set, usable *dataset.Table, err error) {
	widths := e.model.Model.Network().Widths
	if e.model.Model.Head() == "" && widths[dataset.Target] > 0 {
		set, t, err = feed.Labelled(e.model, t)
	} else {
		set = dataset.Set{}
		set[dataset.Input], err = e.model.Inputs(t)
	}
	if err == nil && widths[dataset.Missing] > 0 {
		set[dataset.Missing], err = e.pipeline.Missing(t)
	}
	return set, t, err
}

// spaced returns at most n of the rows, evenly spread.
func (e *exhibit) spaced(n int) dataset.Set {
	indices, some := make([]int, min(n, e.table.Len())), dataset.Set{}
	for i := range indices {
		indices[i] = i * e.table.Len() / len(indices)
	}
	for field, rows := range e.fields {
		some[field] = dataset.Select(rows, indices)
	}
	return some
}

func (e *exhibit) activity() error {
	for i, l := range e.model.Model.Encoder {
		outputs, err := e.model.Model.Features(i+1, e.spaced(activityRows)[dataset.Input])
		if err != nil {
			return err
		}
		low, high := l.Hidden.Range()
		e.Activity = append(e.Activity, report.Measure(i, low == 0 && high == 1, outputs))
	}
	return nil
}

func (e *exhibit) codes() (err error) {
	if e.does.Encodes {
		e.Codes.Values, err = e.model.Model.Apply(task.Code, e.fields)
		e.Codes.Classes, e.Codes.Labels = e.classes, e.labels
		if e.table.Block != nil && e.Image.Height > 0 {
			e.Codes.Images = e.table.Block.Values
		}
	}
	return err
}

// label finds each row's class, if a column holds a few.
func (e *exhibit) label(label string) {
	column, err := e.table.Column(label)
	if label == "" || err != nil || e.pipeline.TargetKind() == prep.Numbers {
		return // the codes go uncoloured
	}
	cells := slices.Clone(column.Text)
	for _, number := range column.Numbers[:max(len(column.Numbers)-len(cells), 0)] {
		cells = append(cells, strconv.FormatFloat(number, 'f', -1, 64))
	}
	classes := slices.Compact(slices.Sorted(slices.Values(cells)))
	if classes = slices.DeleteFunc(classes, func(c string) bool { return c == "" || c == "NaN" }); len(classes) > shownClasses {
		return
	}
	e.classes = classes
	for _, cell := range cells {
		e.labels = append(e.labels, slices.Index(classes, cell))
	}
}

func (e *exhibit) scores() error {
	if !e.does.Scores() {
		return nil
	}
	scored, err := e.model.Score(e.table, tabular.ScoreOptions{})
	if err != nil {
		return err
	}
	e.Scores.Values = scored.Columns[0].Numbers
	e.Scores.Threshold, _ = e.model.Threshold()
	if slices.Equal(e.classes, []string{"0", "1"}) {
		for _, label := range e.labels {
			e.Scores.Anomalous = append(e.Scores.Anomalous, label == 1)
		}
	}
	return nil
}
