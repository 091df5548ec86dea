package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/catalog"
	"github.com/strata/strata/models/run/internal/general"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/run/internal/translate"
	"github.com/strata/strata/models/spec"
)

// fit fits the preprocessing on the rows that the final weights are trained on.
func (j *Job) fit(ctx context.Context, start *models.Model) (pipeline *prep.Pipeline, err error) {
	if j.like != nil {
		j.notes = j.like.notes
		return j.like.Model.Preprocessing, nil
	}
	s, training := j.Spec, j.tables.Train
	if j.refits() {
		training = j.tables.Whole
	}
	task, err := taskOf(s, training)
	if err != nil {
		return nil, err
	}
	task.All, task.Version = j.tables.OnDisk(ctx, training), j.rules
	var notes []string
	switch options := s.Data.PrepOptions; {
	case start == nil:
		pipeline, notes, err = prep.Fit(training, options, task)
	case fmt.Sprint(options) != fmt.Sprint(prep.Options{}):
		err = s.Errorf("network.from", "the inputs are prepared as in %s, so data.scale, columns, ignore, vocabulary, permute and shape have no use; remove them", s.Network.From)
	case start.Preprocessing == nil:
		pipeline, notes, err = prep.Fit(training, prep.Options{Scale: "none"}, task)
	default:
		pipeline, notes, err = start.Preprocessing.Retarget(training, task.Targets, task.Kind)
		notes = append(notes, "the inputs are prepared as in "+s.Network.From)
	}
	j.notes = notes
	for _, note := range notes {
		j.runner.note(note)
	}
	return pipeline, err
}

func taskOf(s *spec.Spec, training *dataset.Table) (prep.Task, error) {
	visible, err := translate.RangeUnits(s.Network.Visible)
	if err != nil {
		return prep.Task{}, err
	}
	task := prep.Task{Targets: s.Data.Target, Seed: spec.Value(s.Seed), Kind: translate.HeadKind(s)}
	task.Low, task.High = visible.Range()
	_, task.Counts = visible.(layers.Counted)
	task.Exclude, task.IDs = tables.NotInputs(s), general.IDs(s)
	task.Constants = hasDetector(s)
	if task.Kind != prep.NoTarget || !pretrainsWithTargets(s) {
		return task, nil
	}
	label := tables.Label(s, training)
	if label == "" {
		return task, s.Errorf("pretrain.method", "supervised pretraining needs a target; name it with -target or data.target")
	}
	profile, err := prep.Describe(training, s.Data.PrepOptions, label)
	if err != nil {
		return task, err
	}
	if task.Kind = profile.Targets[0].Kind; len(task.Targets) > 1 {
		task.Kind = prep.Numbers
	}
	return task, nil
}

func pretrainsWithTargets(s *spec.Spec) bool {
	return slices.ContainsFunc(s.Network.Layers, func(l spec.Layer) bool {
		return catalog.Methods.Named(l.Pretrain.Method).Supervised
	})
}
