package feed

import (
	"fmt"
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models/run/internal/ensemble"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/tabular"
)

// rowWeights adds the column of data.weight, if there is one, to a table's encoded rows.
func (f Feeder) rowWeights(set dataset.Set, t *dataset.Table) error {
	if f.Spec.Data.Weight == "" {
		return nil
	}
	c, err := t.Column(f.Spec.Data.Weight)
	if err != nil {
		return fmt.Errorf("data.weight: %w", err)
	} else if c.Numbers == nil {
		return fmt.Errorf("%s: column %q holds other cells than numbers, so it cannot be data.weight", t.Origin, c.Name)
	}
	column := dataset.NewMatrix(t.Len(), 1)
	for i, weight := range c.Numbers {
		if column.Data[i] = float32(weight); !(weight >= 0 && weight <= math.MaxFloat32) {
			line := i + 1
			if t.Lines != nil {
				line = t.Lines[i]
			}
			return fmt.Errorf("%s:%d: column %q gives the weight %g; expected a number of 0 or more", t.Origin, line, c.Name, weight)
		}
	}
	set[dataset.Weight] = column
	return nil
}

// addFolds tells an ensemble each row's fold. Validation rows belong to all folds alike.
func (f Feeder) addFolds(train, validation dataset.Set, t tables.Tables) (err error) {
	if folds := f.Spec.Network.Folds; t.Folds != nil {
		if train[ensemble.Fold], err = dataset.OneHot(t.Folds, folds); validation != nil {
			shares := dataset.NewMatrix(validation.Len(), folds)
			for k := range shares.Data {
				shares.Data[k] = 1 / float32(folds)
			}
			validation[ensemble.Fold] = shares
		}
	}
	return err
}

// everyRow returns the inputs of all training rows, if those without a target are to pretrain.
func (f Feeder) everyRow(t *dataset.Table) (dataset.Source, error) {
	if f.Spec.Data.Unlabelled != "pretrain" {
		return nil, nil
	}
	inputs, err := tabular.Model{Model: f.Model, Warn: f.Warn}.Inputs(t)
	return dataset.Set{dataset.Input: inputs}, err
}

// dropUnlabelled takes the rows without a usable target out of the training rows, and out of their folds.
func (f Feeder) dropUnlabelled(t *tables.Tables) error {
	p, warn := f.Model.Preprocessing, f.Warn
	if p.TargetKind() == prep.NoTarget {
		return nil
	}
	labelled, _, err := p.Labelled(t.Train)
	if err != nil || len(labelled) == t.Train.Len() {
		return err
	}
	if f.Spec.Data.Unlabelled == "pretrain" {
		warn = nil
		f.Note(fmt.Sprintf("%d of %d training rows have no target, and serve only for pretraining", t.Train.Len()-len(labelled), t.Train.Len()))
	}
	if err := reportUnusable(t.Train.Origin, t.Train.Len(), len(labelled), warn); err != nil {
		return err
	}
	if t.Train = t.Train.Select(labelled); t.Folds != nil {
		all := t.Folds
		t.Folds = make([]int, len(labelled))
		for k, i := range labelled {
			t.Folds[k] = all[i]
		}
	}
	return nil
}
