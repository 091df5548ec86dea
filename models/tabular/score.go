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

// Where a model's metadata holds the threshold for anomalies, by each score.
const thresholdKey, energyThresholdKey = "score_threshold", "free_energy_threshold"

// ScoreOptions adjust [Model.Score]. The zero value works.
type ScoreOptions struct {
	// Threshold, unless zero, replaces the model's own.
	Threshold float64
	// Shares adds a column "share_NAME" with each original column's part of the score, from 0 to 1.
	Shares bool
	// FreeEnergy scores by the first RBM's free energy. Empty cells are filled in first.
	FreeEnergy bool
}

// Score returns the column "score", a row's squared reconstruction error in
// scaled units, and where there is a threshold "anomaly", which is 1 above it.
func (m Model) Score(t *dataset.Table, o ScoreOptions) (*dataset.Table, error) {
	if !(o.Threshold >= 0 || o.FreeEnergy && o.Threshold < 0) {
		return nil, fmt.Errorf("the threshold is %g; expected more than 0", o.Threshold)
	}
	terms, err := m.scoreTerms(t, o)
	if err != nil {
		return nil, err
	}
	scores := rowSums(terms)
	out := &dataset.Table{Columns: []dataset.Column{{Name: "score", Numbers: scores}}}
	threshold, ok := m.threshold(o.thresholdKey())
	if o.Threshold != 0 {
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
		out.Columns = append(out.Columns, m.shares(terms, scores)...)
	}
	return out, nil
}

// scoreTerms returns rows that add up to their scores.
func (m Model) scoreTerms(t *dataset.Table, o ScoreOptions) (dataset.Matrix, error) {
	set, err := m.reconstructionSet(t)
	switch {
	case err != nil:
		return dataset.Matrix{}, err
	case o.FreeEnergy && o.Shares:
		return dataset.Matrix{}, errors.New("the free energy belongs to a row as a whole, so its columns have no shares; ask for one of the two")
	case o.FreeEnergy:
		return m.freeEnergies(set)
	}
	return m.squaredErrors(set)
}

func (o ScoreOptions) thresholdKey() string {
	if o.FreeEnergy {
		return energyThresholdKey
	}
	return thresholdKey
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
func (m Model) Threshold() (threshold float64, ok bool) { return m.threshold(thresholdKey) }

func (m Model) threshold(key string) (threshold float64, ok bool) {
	threshold, err := strconv.ParseFloat(m.Model.Metadata[key], 64)
	return threshold, err == nil
}

// FitThreshold stores in the model the threshold that flags the given share of
// a table's rows, which should be ordinary ones that it was not trained on. It
// must not run while the model is in use.
func (m Model) FitThreshold(t *dataset.Table, share float64) error {
	if !(share >= 0 && share < 1) || t.Len() == 0 {
		return errors.New("a threshold needs rows, and a share of at least 0 and less than 1")
	}
	if m.Model.CheckGenerative() == nil {
		if err := m.fitThreshold(t, share, ScoreOptions{FreeEnergy: true}); err != nil {
			return err
		}
	}
	return m.fitThreshold(t, share, ScoreOptions{})
}

func (m Model) fitThreshold(t *dataset.Table, share float64, o ScoreOptions) error {
	var scores []float64
	for run := range runs(t) {
		scored, err := m.Score(run, o)
		if err != nil {
			return err
		}
		scores = append(scores, scored.Columns[0].Numbers...)
	}
	slices.Sort(scores)
	threshold := scores[len(scores)-1-int(math.Floor(share*float64(len(scores))))]
	m.Model.Metadata[o.thresholdKey()] = strconv.FormatFloat(threshold, 'g', -1, 64)
	return nil
}
