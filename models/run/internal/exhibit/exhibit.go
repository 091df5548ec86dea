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
	table    *dataset.Table
	inputs   dataset.Rows
}

// Samples shows the model on the rows that it saw least of. The label's column, if any, colours the codes.
func Samples(ctx context.Context, m *models.Model, t tables.Tables, label string) (report.Samples, error) {
	split, all := t.Fairest()
	if split == "validation" && all.Len() < fewestShown && len(m.Decoder()) > 0 {
		split, all = "train", t.Train
	}
	e := exhibit{model: tabular.Model{Model: m}, pipeline: m.Preprocessing, table: tables.Sample(all, shownRows)}
	e.Split = split
	e.Image.Height, e.Image.Width, e.Image.Channels = e.pipeline.ImageShape()
	var err error
	if e.inputs, err = e.model.Inputs(e.table); err != nil {
		return report.Samples{}, err
	}
	err = errors.Join(e.activity(), e.codes(label), e.images())
	if len(m.Decoder()) == 0 {
		err = errors.Join(err, e.answers(all))
	} else if err == nil {
		err = errors.Join(e.scores(), e.words(), e.generated(ctx))
	}
	if err != nil {
		return report.Samples{}, err
	}
	setUpright(&e.Samples, t.Train)
	return e.Samples, nil
}

func spaced(rows dataset.Rows, n int) dataset.Rows {
	total, _ := rows.Dims()
	indices := make([]int, min(n, total))
	for i := range indices {
		indices[i] = i * total / len(indices)
	}
	return dataset.Select(rows, indices)
}

func (e *exhibit) activity() error {
	for i, l := range e.model.Model.Encoder {
		outputs, err := e.model.Model.Features(i+1, spaced(e.inputs, activityRows))
		if err != nil {
			return err
		}
		low, high := l.Hidden.Range()
		e.Activity = append(e.Activity, report.Measure(i, low == 0 && high == 1, outputs))
	}
	return nil
}

func (e *exhibit) codes(label string) (err error) {
	if e.Codes.Values, err = e.model.Model.Encode(e.inputs); err != nil {
		return err
	}
	column, err := e.table.Column(label)
	if label == "" || err != nil || e.pipeline.TargetKind() == prep.Numbers {
		return nil // the codes go uncoloured
	}
	cells := slices.Clone(column.Text)
	for _, number := range column.Numbers[:max(len(column.Numbers)-len(cells), 0)] {
		cells = append(cells, strconv.FormatFloat(number, 'f', -1, 64))
	}
	classes := slices.Compact(slices.Sorted(slices.Values(cells)))
	if classes = slices.DeleteFunc(classes, func(c string) bool { return c == "" || c == "NaN" }); len(classes) > shownClasses {
		return nil
	}
	e.Codes.Classes = classes
	for _, cell := range cells {
		e.Codes.Labels = append(e.Codes.Labels, slices.Index(classes, cell))
	}
	return nil
}

func (e *exhibit) scores() error {
	scored, err := e.model.Score(e.table, tabular.ScoreOptions{})
	if err != nil {
		return err
	}
	e.Scores.Values = scored.Columns[0].Numbers
	e.Scores.Threshold, _ = e.model.Threshold()
	if slices.Equal(e.Codes.Classes, []string{"0", "1"}) {
		for _, label := range e.Codes.Labels {
			e.Scores.Anomalous = append(e.Scores.Anomalous, label == 1)
		}
	}
	return nil
}
