package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// thresholdKey is where a model's metadata holds the threshold for anomalies.
const thresholdKey = "score_threshold"

// ScoreOptions adjust [Model.Score]. The zero value works.
type ScoreOptions struct {
	// Threshold, unless zero, replaces the model's own.
	Threshold float64
	// Shares adds a column "share_NAME" with each original column's part of the score, from 0 to 1.
	Shares bool
}

// Score returns the column "score", a row's squared reconstruction error in
// scaled units, and where there is a threshold "anomaly", which is 1 above it.
func (m Model) Score(t *dataset.Table, o ScoreOptions) (*dataset.Table, error) {
	if !(o.Threshold >= 0) {
		return nil, fmt.Errorf("the threshold is %g; expected more than 0", o.Threshold)
	}
	rows, err := m.Inputs(t)
	if err != nil {
		return nil, err
	}
	squares, err := m.Model.SquaredErrors(rows)
	if err != nil {
		return nil, err
	}
	scores := rowSums(squares)
	out := &dataset.Table{Columns: []dataset.Column{{Name: "score", Numbers: scores}}}
	threshold, ok := m.Threshold()
	if o.Threshold > 0 {
		threshold, ok = o.Threshold, true
	}
	if ok {
		flags := make([]float64, len(scores))
		for i, score := range scores {
			if score > threshold {
				flags[i] = 1
			}
		}
		out.Columns = append(out.Columns, dataset.Column{Name: "anomaly", Numbers: flags})
	}
	if o.Shares {
		out.Columns = append(out.Columns, m.shares(squares, scores)...)
	}
	return out, nil
}

func rowSums(m dataset.Matrix) []float64 {
	sums := make([]float64, m.Rows)
	for i := range sums {
		sums[i] = float64(float32(kernel.Sum(m.Row(i))))
	}
	return sums
}

func (m Model) shares(squares dataset.Matrix, scores []float64) []dataset.Column {
	names, owners := numbered("", squares.Cols), make([]int, squares.Cols)
	for j := range owners {
		owners[j] = j
	}
	if p := m.Model.Preprocessing; p != nil {
		names = p.Columns()
		for j, feature := range p.Features() {
			owners[j] = feature.Column
		}
	}
	shares := dataset.NewMatrix(squares.Rows, len(names))
	for i, score := range scores {
		for j, square := range squares.Row(i) {
			if square > 0 {
				shares.Row(i)[owners[j]] += square / float32(score)
			}
		}
	}
	columns := named(shares, names).Columns
	for j := range columns {
		columns[j].Name = "share_" + columns[j].Name
	}
	return columns
}

// Threshold returns the score above which a row counts as an anomaly, if the model has one.
func (m Model) Threshold() (threshold float64, ok bool) {
	threshold, err := strconv.ParseFloat(m.Model.Metadata[thresholdKey], 64)
	return threshold, err == nil
}

// FitThreshold stores in the model the threshold that flags the given share of
// a table's rows, which should be ordinary ones that it was not trained on. It
// must not run while the model is in use.
func (m Model) FitThreshold(t *dataset.Table, share float64) error {
	if !(share >= 0 && share < 1) || t.Len() == 0 {
		return errors.New("a threshold needs rows, and a share of at least 0 and less than 1")
	}
	var scores []float64
	for run := range runs(t) {
		scored, err := m.Score(run, ScoreOptions{})
		if err != nil {
			return err
		}
		scores = append(scores, scored.Columns[0].Numbers...)
	}
	slices.Sort(scores)
	threshold := scores[len(scores)-1-int(math.Floor(share*float64(len(scores))))]
	m.Model.Metadata[thresholdKey] = strconv.FormatFloat(threshold, 'g', -1, 64)
	return nil
}
