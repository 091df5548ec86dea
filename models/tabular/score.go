package tabular

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/rbmgraph"
)

// ScoreOptions adjust [Model.Score]. The zero value works.
type ScoreOptions struct {
	// Threshold, if set, replaces the model's own.
	Threshold *float64
	// Shares adds a column "share_NAME" with each original column's part of the score, from 0 to 1.
	Shares bool
	// FreeEnergy scores by the first RBM's free energy. Empty cells are filled in first.
	FreeEnergy bool
}

// Score returns the column "score", a row's squared reconstruction error in
// scaled units, and where there is a threshold "anomaly", which is 1 above it.
func (m Model) Score(t *dataset.Table, o ScoreOptions) (*dataset.Table, error) {
	if x := o.Threshold; x != nil && (math.IsNaN(*x) || *x < 0 && !o.FreeEnergy) {
		return nil, fmt.Errorf("the threshold is %g; expected a number, and for squared errors 0 or more", *x)
	}
	if t.Check() != nil || t.Len() == 0 || o.FreeEnergy { // whose chains are seeded by the rows' places
		return m.score(t, o)
	}
	var parts []*dataset.Table
	m = m.briefly()
	for run := range m.runs(t) {
		part, err := m.score(run, o)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return dataset.Concat(parts...)
}

func (m Model) score(t *dataset.Table, o ScoreOptions) (*dataset.Table, error) {
	terms, err := m.scoreTerms(t, o)
	if err != nil {
		return nil, err
	}
	scores := rowSums(terms)
	out := &dataset.Table{Columns: []dataset.Column{{Name: "score", Numbers: scores}}}
	threshold, ok := m.threshold(o.thresholdKey())
	if o.Threshold != nil {
		threshold, ok = *o.Threshold, true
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

// squaredErrors gives a missing entry no error.
func (m Model) squaredErrors(set dataset.Set) (dataset.Matrix, error) {
	squares, err := m.Model.SquaredErrors(set[dataset.Input])
	if missing := set[dataset.Missing]; missing != nil && err == nil {
		for k, absent := range dataset.Dense(missing).Data {
			squares.Data[k] *= 1 - absent
		}
	}
	return squares, err
}

// freeEnergies fills in missing entries, since a column's mean may be an odd value for the row.
func (m Model) freeEnergies(set dataset.Set) (energies dataset.Matrix, err error) {
	rows := set[dataset.Input]
	if missing := set[dataset.Missing]; missing != nil && m.Model.CheckGenerative() == nil {
		if rows, err = m.Model.Impute(context.Background(), dataset.Dense(rows), dataset.Dense(missing), rbmgraph.Gibbs{Steps: 100}); err != nil {
			return energies, err
		}
	}
	return m.Model.FreeEnergies(rows)
}
