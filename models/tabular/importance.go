package tabular

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/models/internal/task"
)

// Importance returns the columns "column" and "importance", with the most important first. That is how much a
// predictor's cost rises when the column's cells are shuffled among the table's rows (Breiman 2001): the
// cross-entropy, or the squared error as a share of the target's variance. In a table without
// targets, the model's own answers stand in for them.
func (m Model) Importance(ctx context.Context, t *dataset.Table) (*dataset.Table, error) {
	p := m.Model.Preprocessing
	if p == nil || task.Of(m.Model).Predicts == prep.NoTarget {
		return nil, errors.New("the model predicts no column; for an anomaly score, `score -shares` says which columns are to blame")
	}
	t, err := m.windowed(t)
	if err != nil {
		return nil, err
	}
	labelled, _, err := p.Labelled(t)
	if err == nil && len(labelled) > 0 {
		t = t.Select(labelled)
	}
	if t.Len() < 2 {
		return nil, fmt.Errorf("%s: shuffling a column needs 2 rows or more", t.Origin)
	}
	set, err := m.fieldsFor(task.Prediction, t)
	if err != nil {
		return nil, err
	}
	answers, err := m.Model.ApplyContext(ctx, task.Prediction, set)
	if err != nil {
		return nil, err
	} else if answers.Cols != p.TargetWidth() || set[dataset.Input] == nil {
		return nil, fmt.Errorf("the output %q does not lead from the inputs to the %d columns of the target", task.Prediction, p.TargetWidth())
	}
	var targets dataset.Rows = answers
	if len(labelled) == 0 {
		m.warn(fmt.Sprintf("%s has no targets, so the importance is how much the predictions change", t.Origin))
	} else if targets, err = p.Targets(t); err != nil {
		return nil, err
	}
	wanted, names, owners := dataset.Dense(targets), p.Columns(), make([]int, p.Width())
	for j, feature := range p.Features() {
		owners[j] = feature.Column
	}
	rises, usual, inputs := make([]float64, len(names)), cost(p.TargetKind(), answers, wanted), set[dataset.Input]
	const fewestRows, mostCells = 500, 5000 // a small table is shuffled several times
	rounds := min(fewestRows/t.Len(), mostCells/(t.Len()*len(names)), 9) + 1
	for round := range rounds {
		others := dataset.Dense(dataset.Select(inputs, derangement(t.Len(), kernel.Stream(round))))
		for column := range names {
			set[dataset.Input] = swapped{inputs, others, owners, column}
			if answers, err = m.Model.ApplyContext(ctx, task.Prediction, set); err != nil {
				return nil, err
			}
			rises[column] += (cost(p.TargetKind(), answers, wanted) - usual) / float64(rounds)
		}
	}
	order := make([]int, len(names))
	for j := range order {
		order[j] = j
		rises[j] = math.Round(rises[j]*1e6)/1e6 + 0 // which also makes −0 a plain 0
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rises[b], rises[a]) })
	all := &dataset.Table{Columns: []dataset.Column{{Name: "column", Text: names}, {Name: "importance", Numbers: rises}}}
	return all.Select(order), nil
}

// cost is the mean over the rows of the cross-entropy, or over all targets of the squared error.
func cost(kind prep.TargetKind, answers, targets dataset.Matrix) (mean float64) {
	for k, answer := range answers.Data {
		if y := float64(targets.Data[k]); kind == prep.Classes {
			mean -= y * math.Log(max(float64(answer), 1e-9)) / float64(answers.Rows)
		} else {
			mean += (float64(answer) - y) * (float64(answer) - y) / float64(len(answers.Data))
		}
	}
	return mean
}

// derangement returns an order in which no row keeps its place (Sattolo's algorithm).
func derangement(rows int, random kernel.Stream) []int {
	order := make([]int, rows)
	for i := 1; i < rows; i++ {
		j := random.Bits(uint64(i)) % uint64(i)
		order[i], order[j] = order[j], i
	}
	return order
}

// swapped takes the inputs that come from one column from other rows.
type swapped struct {
	dataset.Rows
	others dataset.Matrix
	owners []int
	column int
}

func (s swapped) ReadRow(i int, dst []float32) {
	s.Rows.ReadRow(i, dst)
	for j, owner := range s.owners {
		if owner == s.column {
			dst[j] = s.others.Row(i)[j]
		}
	}
}
