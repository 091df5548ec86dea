package run

import (
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/ensemble"
	"github.com/strata/strata/models/run/internal/tables"
)

// describeRows returns what an ensemble needs to know of the training rows.
func (j *Job) describeRows(p *prep.Pipeline) (rows ensemble.Rows, err error) {
	if j.like != nil {
		return j.like.rows, nil
	} else if !j.Spec.Network.IsEnsemble() {
		return rows, nil
	}
	t := j.tables.Train
	if rows.Sample, _, err = p.Inputs(tables.Sample(t, min(ensemble.SampleRows, max(4<<20/p.Width(), 1000)))); err != nil {
		return rows, err
	}
	labelled, _, err := p.Labelled(t)
	if err != nil || len(labelled) == 0 { // which encoding reports
		return rows, err
	} else if rows.Unlabelled = t.Len() - len(labelled); rows.Unlabelled > 0 {
		t = t.Select(labelled)
	}
	rows.Targets, err = p.Targets(t)
	return rows, err
}

// inherits reports whether a parameter may be taken from the model of network.from.
func (j *Job) inherits(start *models.Model, name string) bool {
	return !j.Spec.Network.IsEnsemble() || ensemble.Inherits(name, task.SameTargets(start.Preprocessing, j.Model.Preprocessing))
}

// validated returns a model with the tables that judge it. An ensemble that has no validation rows
// takes its first fold for those, and there only the members that never trained on it predict.
func (j *Job) validated() (*models.Model, tables.Tables, error) {
	if j.tables.Folds == nil || j.tables.Validation != nil || !slices.Contains(j.tables.Folds, 0) {
		return j.Model, j.tables, nil
	}
	m, err := ensemble.Without(j.Model, 0)
	return m, j.tables.ValidatedBy(0), err
}

// fairest is [Job.validated], but for the whole model where there are test rows.
func (j *Job) fairest() (*models.Model, tables.Tables, error) {
	if j.tables.Test != nil {
		return j.Model, j.tables, nil
	}
	return j.validated()
}

// eachHeldOut visits the rows outside the test rows that a model has not trained on: each of an ensemble's
// folds with the members that left it out, or else the validation rows.
func (j *Job) eachHeldOut(m *models.Model, visit func(*models.Model, *dataset.Table) error) error {
	const mostRows = 20_000
	if rows := j.tables.Validation; rows != nil && !j.refits() && j.tables.Folds == nil {
		return visit(m, tables.Sample(rows, mostRows))
	}
	for fold := 0; j.tables.Folds != nil && fold < j.Spec.Network.Folds; fold++ {
		part, err := ensemble.Without(m, fold)
		if rows := j.tables.InFold(fold); err == nil && rows.Len() > 0 {
			err = visit(part, tables.Sample(rows, mostRows/j.Spec.Network.Folds+1))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ModelFor returns what is to be judged of a run's model on the rows that [Runner.Rows] gives for a split.
// That is the model itself, unless the rows are an ensemble's first fold, which stands in for validation rows.
func ModelFor(dir, split string, m *models.Model) (*models.Model, error) {
	then, err := readOrigin(dir)
	if err != nil || !ensemble.Is(m) || then.Data["validation"] != "" || split != "validation" && (split != "" || then.Data["test"] != "") {
		return m, nil // reading the rows reports a folder that is no run's
	}
	return ensemble.Without(m, 0)
}
