package tabular

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/rbmgraph"
)

// runs yields a table in parts, whose inputs and outputs take a few megabytes.
func (m Model) runs(t *dataset.Table) iter.Seq2[*dataset.Table, error] {
	const fewestRows, mostRows, mostValues = 16, 4000, 1 << 18
	size := mostRows
	if p := m.Model.Preprocessing; p != nil {
		size = min(max(mostValues/max(p.Width(), p.TargetWidth(), 1), fewestRows), mostRows)
	}
	return m.Parts(t, size)
}

// briefly returns a model that keeps the warnings of many runs from filling the log.
func (m Model) briefly() Model {
	const most = 10
	var said []string
	return Model{m.Model, func(message string) {
		if len(said) < most && !slices.Contains(said, message) {
			said = append(said, message)
			m.warn(message)
		}
	}}
}

// Evaluate measures the model on a table.
func (m Model) Evaluate(ctx context.Context, t *dataset.Table) (Metrics, error) {
	e := m.NewEvaluation()
	if err := e.Add(ctx, t); err != nil {
		return Metrics{}, err
	}
	return e.Metrics(ctx)
}

// Evaluation measures a model on a table that comes in parts.
type Evaluation struct {
	model Model
	// tallies come in the order in which their figures count, where two have one name.
	tallies []tally

	likelihood *models.Likelihood // nil unless it is included
	ais        rbmgraph.AIS
	complete   int // the rows that it has measured
}

// tally gathers one kind of figure.
type tally interface {
	add(ctx context.Context, m Model, t *dataset.Table) error
	metrics(m Model) Metrics
}

// NewEvaluation starts an evaluation.
func (m Model) NewEvaluation() *Evaluation {
	e, does := &Evaluation{model: m.briefly()}, task.Of(m.Model)
	switch does.Predicts {
	case prep.Classes:
		e.tallies = append(e.tallies, &classTally{})
	case prep.Numbers:
		e.tallies = append(e.tallies, &regressionTally{})
	}
	if !m.isStack() && does.Reconstructs {
		e.tallies = append(e.tallies, &squaredErrorTally{})
	}
	if !m.isStack() || does.Reconstructs {
		e.tallies = append(e.tallies, &reportedTally{optional: len(e.tallies) > 0})
	}
	if (does.Scores() || m.Model.Detector != nil) && does.Predicts == prep.NoTarget {
		e.tallies = append(e.tallies, &anomalyTally{})
	}
	return e
}

// IncludeLikelihood adds the figures of [models.Likelihood.Metrics], as densities
// of the scaled inputs, or says why the model has none. It measures the rows that
// are added afterwards, but for those with an empty cell. A variational autoencoder
// draws as many importance samples for each row as there are chains, and by default 1,000.
func (e *Evaluation) IncludeLikelihood(ais rbmgraph.AIS) error {
	likelihood, err := e.model.Model.NewLikelihood()
	if err == nil {
		likelihood.Samples, likelihood.Seed = ais.Chains, ais.Seed
		e.likelihood, e.ais, e.complete = likelihood, ais, 0
	}
	return err
}

// Add measures more rows. Those that lack a target are left out, with a warning.
func (e *Evaluation) Add(ctx context.Context, t *dataset.Table) error {
	for run, err := range e.model.runs(t) {
		if err != nil {
			return err
		}
		for _, tally := range e.tallies {
			if err := errors.Join(ctx.Err(), tally.add(ctx, e.model, run)); err != nil {
				return err
			}
		}
		if err := e.addLikelihood(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

func (e *Evaluation) addLikelihood(ctx context.Context, t *dataset.Table) error {
	if e.likelihood == nil {
		return nil
	}
	set, err := e.model.reconstructionSet(t)
	if err != nil {
		return err
	}
	complete := completeRows(set)
	rows, _ := complete.Dims()
	if e.complete += rows; rows < t.Len() {
		e.model.warn(fmt.Sprintf("%s: rows with an empty cell are left out of the likelihood", t.Origin))
	}
	return e.likelihood.Add(ctx, complete)
}

// Metrics returns the figures for all rows so far.
func (e *Evaluation) Metrics(ctx context.Context) (Metrics, error) {
	metrics := Metrics{Overall: map[string]float64{}}
	for _, tally := range slices.Backward(e.tallies) {
		part := tally.metrics(e.model)
		maps.Copy(metrics.Overall, part.Overall)
		metrics.Rows, metrics.Detail = max(metrics.Rows, part.Rows), part.Detail
	}
	switch {
	case metrics.Rows == 0:
		return Metrics{}, errors.New("there are no rows to evaluate, or none has a target")
	case len(metrics.Overall) == 0:
		return Metrics{}, fmt.Errorf("the network %q reports no metric, and its outputs %q give none", e.model.Model.Network().Name, e.model.Model.Outputs())
	}
	if e.complete > 0 {
		figures, err := e.likelihood.Metrics(ctx, e.ais)
		if err != nil {
			return Metrics{}, err
		}
		maps.Copy(metrics.Overall, figures)
	}
	return metrics, nil
}

// predictLabelled returns the outputs and targets of the rows that have one the
// model knows, and the number of rows of a class that it doesn't.
func (m Model) predictLabelled(t *dataset.Table) (outputs, targets dataset.Matrix, unseen int, err error) {
	p := m.Model.Preprocessing
	if p == nil {
		return outputs, targets, 0, errors.New("the model was saved without preprocessing, so it knows no target column; evaluate it from Go")
	}
	labelled, strangers, err := p.Labelled(t)
	if err != nil {
		return outputs, targets, 0, err
	}
	if len(labelled)+len(strangers) < t.Len() {
		m.warn(fmt.Sprintf("%s: rows without a target are left out of the metrics", t.Origin))
	}
	if len(strangers) > 0 {
		m.warn(fmt.Sprintf("%s: rows of a class that the training rows did not have count as errors", t.Origin))
	}
	if len(labelled) == 0 {
		return outputs, targets, len(strangers), nil
	}
	t = t.Select(labelled)
	wanted, err := p.Targets(t)
	if err != nil {
		return outputs, targets, 0, err
	}
	outputs, err = m.predict(t)
	return outputs, dataset.Dense(wanted), len(strangers), err
}
