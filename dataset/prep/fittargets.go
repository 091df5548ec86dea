package prep

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/wording"
)

func (f *fitter) fitTargets(kind TargetKind) error {
	if kind == Classes && len(f.targets) > 1 {
		return fmt.Errorf("a classifier predicts one column, but there are %d targets; keep one, or use `head: regressor`", len(f.targets))
	}
	for _, at := range f.targets {
		c := columnAt(f.table, at)
		t := target{Name: c.Name, Marked: c.Name == f.table.Target}
		var err error
		switch kind {
		case NoTarget:
			f.remarks.add(c.Name, "left out, as "+targetReason)
		case Classes:
			if t.Classes, err = f.rules.fitClasses(c, f.totals[at]); err == nil {
				f.remarks.add(c.Name, fmt.Sprintf("the target, with %d classes", len(t.Classes.Labels))+t.Classes.casesNote()+c.gapsNote())
			}
		case Numbers:
			t.Notation = notationOf(c)
			t.Step, err = fitNumericTarget(c, t.Notation, f.totals[at], len(f.targets) == 1)
			f.remarks.add(c.Name, t.Notation.note()+"a numeric target, standardised for training")
		default:
			err = fmt.Errorf("the task's kind is %d; expected NoTarget, Classes or Numbers", kind)
		}
		if err != nil {
			return err
		}
		f.plan.Targets = append(f.plan.Targets, t)
	}
	return nil
}

func (r rules) fitClasses(c cells, all *total) (*categories, error) {
	t, rows := all.tally(r.labels(c))
	t = r.joinSpellings(t)
	switch classes := len(t.labels); {
	case classes == 0:
		return nil, errorIn(c.table, "the target %q is empty", c.Name)
	case classes == 1:
		return nil, errorIn(c.table, "the target %q is %s in every training row, but a classifier needs 2 classes or more%s", c.Name, wording.Quoted(t.labels), c.gapsNote())
	case classes > maxCategories && 2*classes > rows && t.values == nil:
		return nil, errorIn(c.table, "the target %q has %d different values in %d rows, too many to be classes, and they are not all numbers; name another column", c.Name, classes, rows)
	case classes > maxCategories && 2*classes > rows:
		return nil, errorIn(c.table, "the target %q has %d different values in %d rows, too many to be classes; for numbers use `head: regressor`", c.Name, classes, rows)
	}
	return &categories{Labels: t.labels, Values: t.values}, nil
}

func fitNumericTarget(c cells, n *notation, all *total, alone bool) (*Step, error) {
	s, err := all.summary(c, kindNumber, n)
	switch {
	case err != nil && rules(Version).guessKind(c).kind == kindCategory && !alone:
		return nil, errorIn(c.table, "the target %q holds labels, but several targets must all be numbers; train a model for that column alone", c.Name)
	case err != nil && rules(Version).guessKind(c).kind == kindCategory:
		return nil, errorIn(c.table, "the target %q holds labels and not numbers; use `head: classifier`", c.Name)
	case err != nil:
		return nil, err
	case s.count == 0:
		return nil, errorIn(c.table, "the target %q is empty", c.Name)
	}
	return &Step{Shift: s.mean(), Scale: cmp.Or(s.deviation(), 1)}, nil
}

// targetsOf returns the targets that were named, or else the table's label if one is needed.
func targetsOf(t *dataset.Table, named []string, kind TargetKind) ([]string, error) {
	switch err := t.Check(); {
	case err != nil, kind == NoTarget, len(named) > 0:
		return named, err
	case t.Target == "":
		return nil, errors.New("nothing says which column to predict; name it with -target or data.target")
	}
	return []string{t.Target}, nil
}
