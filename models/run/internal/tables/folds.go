package tables

import (
	"cmp"
	"context"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models/internal/series"
	"github.com/strata/strata/models/spec"
)

// splitSeed seeds the split that has a name.
func splitSeed(s *spec.Spec, name string) graph.Noise {
	return graph.Noise(spec.Value(cmp.Or(s.Data.Seed, s.Seed))).Named(name)
}

// Folds returns each row's fold, from 0. With a clock, the folds follow each other in time.
// Groups stay whole. Otherwise each fold gets the same spread of the target.
func Folds(s *spec.Spec, t *dataset.Table, count int) ([]int, error) {
	return folds(s, t, count, "folds")
}

func folds(s *spec.Spec, t *dataset.Table, count int, name string) (folds []int, err error) {
	folds, order, noise := make([]int, t.Len()), make([]int, t.Len()), splitSeed(s, name)
	for i := range order {
		j := noise.Bits(uint64(i)) % uint64(i+1)
		order[i] = order[j]
		order[j] = i
	}
	key, what := "data.source", "rows"
	switch {
	case inOrder(s):
		key, what, err = "data.time", "times", foldByTime(s, t, count, folds)
	case s.Data.Group != "":
		key, what, err = "data.group", "groups", foldByGroup(s, t, count, order, folds)
	default:
		if label, err := t.Column(Label(s, t)); err == nil && label.Numbers != nil {
			slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(label.Numbers[a], label.Numbers[b]) })
		} else if err == nil {
			slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(label.Text[a], label.Text[b]) })
		}
		for k, i := range order {
			folds[i] = k % count
		}
	}
	if err == nil && !slices.Contains(folds, count-1) {
		err = s.Errorf(key, "there are too few %s for %d folds; use fewer", what, count)
	}
	return folds, err
}

func inOrder(s *spec.Spec) bool { return s.Data.Time != "" || s.Data.Window > 0 && s.Data.Group == "" }

// foldByTime starts the next fold at the first new time after its share of the rows.
func foldByTime(s *spec.Spec, t *dataset.Table, count int, folds []int) error {
	clock, err := Clock(s, t)
	if err != nil {
		return err
	}
	order, fold := clock.Order(), 0
	for k, i := range order {
		if k*count >= (fold+1)*len(order) && clock.Times[i] > clock.Times[order[k-1]] {
			fold++
		}
		folds[i] = fold
	}
	return nil
}

// foldByGroup gives each group in turn to the fold that has the fewest rows.
func foldByGroup(s *spec.Spec, t *dataset.Table, count int, order, folds []int) error {
	groups, err := series.ReadGroups(t, s.Data.Group)
	if err != nil {
		return err
	}
	sizes, foldOf, rows := map[string]int{}, map[string]int{}, make([]int, count)
	for _, group := range groups {
		sizes[group]++
	}
	for _, i := range order {
		fold, placed := foldOf[groups[i]]
		if !placed {
			fold = slices.Index(rows, slices.Min(rows))
			foldOf[groups[i]], rows[fold] = fold, rows[fold]+sizes[groups[i]]
		}
		folds[i] = fold
	}
	return nil
}

// Where returns the rows whose fold is wanted.
func Where(t *dataset.Table, folds []int, wanted func(fold int) bool) *dataset.Table {
	var indices []int
	for i, fold := range folds {
		if wanted(fold) {
			indices = append(indices, i)
		}
	}
	return t.Select(indices)
}

// InFold returns the training rows of one of an ensemble's folds.
func (t Tables) InFold(fold int) *dataset.Table {
	return Where(t.Train, t.Folds, func(f int) bool { return f == fold })
}

// ValidatedBy returns the tables in which one of an ensemble's folds stands for the validation rows.
func (t Tables) ValidatedBy(fold int) Tables {
	return Tables{Train: Where(t.Train, t.Folds, func(f int) bool { return f != fold }), Validation: t.InFold(fold), Test: t.Test}
}

// Streamed reports whether the source's rows are on disk.
func (src *Source) Streamed() bool { return len(src.streamed) > 0 }

// foldRows gives an ensemble its folds.
func (t *Tables) foldRows(s *spec.Spec) (err error) {
	if !s.Network.IsEnsemble() {
		return nil
	} else if t.Streamed() {
		return s.Errorf("network.folds", "an ensemble needs its rows in memory, but these are streamed; set data.stream=false, or remove network.folds")
	}
	t.Folds, err = Folds(s, t.Train, s.Network.Folds)
	return err
}

// CrossFolds returns as Train all rows but the test rows, with their Folds for cross-validation.
// With a clock, the earliest rows are only ever trained on, and have the fold −1.
func (src *Source) CrossFolds(ctx context.Context, s *spec.Spec, count int) (t Tables, err error) {
	if t, err = src.splitTest(ctx, s); err != nil {
		return t, err
	}
	before := 0
	if inOrder(s) {
		before = 1
	}
	t.Folds, err = folds(s, t.Train, count+before, "cross-validation")
	for i := range t.Folds {
		t.Folds[i] -= before
	}
	return t, err
}

// SplitFold returns the tables of a resolved spec, with one of [Source.CrossFolds] as the test rows.
func (src *Source) SplitFold(ctx context.Context, s *spec.Spec, all Tables, fold int) (Tables, error) {
	train := Where(all.Train, all.Folds, func(f int) bool { return f < fold || f > fold && !inOrder(s) })
	return src.splitValidation(ctx, s, Tables{Train: train, Test: all.InFold(fold)})
}
