package models

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/trainers"
)

// RefitRule is how [Model.Refit] carries the trial's best epoch over to all the rows.
type RefitRule string

// The rules of Hinton and Salakhutdinov's supplement.
const (
	// RefitByEpochs fine-tunes for as many epochs, as for their autoencoders.
	RefitByEpochs RefitRule = "epochs"
	// RefitByThreshold fine-tunes until the training cost is as low, as for their classifier.
	RefitByThreshold RefitRule = "threshold"
)

// Refit carries out a recipe twice from the same first weights: on the trial's
// training rows, to see on its validation rows when to stop, and then on all
// rows. The trial's stages have "trial/" before their names.
func (m *Model) Refit(ctx context.Context, t *trainers.Trainer, trial trainers.Data, all dataset.Source, r Recipe, rule RefitRule) ([]trainers.Result, error) {
	if rule != RefitByEpochs && rule != RefitByThreshold {
		return nil, fmt.Errorf("the rule %q is neither epochs nor threshold", rule)
	}
	if trial.Validation == nil || r.FineTuning == nil && len(r.Stages) == 0 {
		return nil, errors.New("refitting needs validation rows and fine-tuning")
	}
	if all == nil || all.Len() == 0 {
		return nil, errors.New("there are no rows to refit on")
	}
	stages, err := m.Stages(r)
	if err != nil {
		return nil, err
	}
	var first [][]float32
	for _, p := range m.Params() {
		first = append(first, slices.Clone(p.Value.Data))
	}
	trialStages := slices.Clone(stages)
	for i := range trialStages {
		trialStages[i].Name = "trial/" + stages[i].Name
	}
	results, err := t.Run(ctx, trial, trialStages...)
	if err != nil {
		return results, err
	}
	for i, p := range m.Params() {
		copy(p.Value.Data, first[i])
	}
	for i := range stages {
		stages[i].Schedule = carryOver(stages[i].Schedule, results[i], i == len(stages)-1, rule)
	}
	final, err := t.Run(ctx, trainers.Data{Train: all}, stages...)
	return append(results, final...), err
}

// carryOver returns a schedule that needs neither validation rows nor the clock.
func carryOver(s trainers.Schedule, trial trainers.Result, last bool, rule RefitRule) trainers.Schedule {
	switch {
	case last && rule == RefitByThreshold:
		s.Threshold, s.Steps = trial.Epochs[trial.Best-1].Train[trial.Cost], 0
		s.Epochs = max(s.Epochs, len(trial.Epochs))
	case last || s.Patience > 0:
		s.Epochs, s.Steps, s.Threshold = trial.Best, 0, 0
	}
	if trial.Stop == trainers.StopTime || trial.Stop == trainers.StopSteps {
		s.Steps = trial.Steps
	}
	if s.Time > 0 && s.Epochs == 0 && s.Steps == 0 { // the clock was all that bounded a threshold
		s.Epochs = len(trial.Epochs)
	}
	s.Patience, s.Monitor, s.Time = 0, "", 0
	return s
}
