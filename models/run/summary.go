package run

import (
	"context"
	"path/filepath"
	"runtime"
	"time"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/tabular"
	"github.com/strata/strata/trainers"
)

// Summary is the content of a run's summary.json. Its metrics are those of the saved weights.
type Summary struct {
	// Seconds is the wall clock of the whole run, less what an interruption lost.
	Seconds float64 `json:"seconds"`
	// Diverged says why the run failed, if it did.
	Diverged string `json:"diverged,omitempty"`

	Train      *tabular.Metrics `json:"train,omitempty"`
	Validation *tabular.Metrics `json:"validation,omitempty"`
	Test       *tabular.Metrics `json:"test,omitempty"`
	// Baselines are classical methods, fitted on the same training rows.
	Baselines []Baseline `json:"baselines,omitempty"`

	// Stages leaves out the epochs, which metrics.jsonl has.
	Stages     []trainers.Result `json:"stages"`
	Parameters int               `json:"parameters"`
	Kernel     string            `json:"kernel"`
	Threads    int               `json:"threads"`
	// Ranks is the number of processes that ended the run, if several did.
	Ranks int `json:"ranks,omitempty"`
}

// ReadSummary returns the summary of the finished run in a folder.
func ReadSummary(dir string) (*Summary, error) {
	s := new(Summary)
	if err := readJSON(filepath.Join(dir, summaryFile), s); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Summary) splits() map[string]**tabular.Metrics {
	return map[string]**tabular.Metrics{"train": &s.Train, "validation": &s.Validation, "test": &s.Test}
}

func (j *Job) seconds() float64 { return time.Since(j.started).Round(time.Millisecond).Seconds() }

func (j *Job) summarise(ctx context.Context, results []trainers.Result, diverged error) (*Summary, error) {
	s := &Summary{Stages: []trainers.Result{}, Parameters: j.parameters(), Kernel: kernel.Path(), Threads: runtime.GOMAXPROCS(0)}
	if ranks := j.runner.ranks(); ranks > 1 {
		s.Ranks = ranks
	}
	for _, result := range results {
		result.Epochs = nil
		s.Stages = append(s.Stages, result)
	}
	if diverged != nil {
		s.Diverged, s.Seconds = diverged.Error(), j.seconds()
		return s, nil
	}
	for name, t := range j.Tables.byName() {
		metrics, err := j.evaluate(ctx, t)
		if err != nil {
			j.runner.warnf("the %s rows have no metrics: %v", name, err)
			continue
		}
		*s.splits()[name] = &metrics
	}
	if err := j.addLikelihood(ctx, s); err != nil {
		j.runner.warnf("the summary has no likelihood: %v", err)
	}
	var err error
	if s.Baselines, err = j.baselines(ctx); err != nil {
		j.runner.warnf("a baseline could not be fitted: %v", err)
	}
	s.Seconds = j.seconds()
	return s, nil
}

func (j *Job) evaluate(ctx context.Context, t *dataset.Table) (tabular.Metrics, error) {
	e := j.tabular().NewEvaluation()
	if err := j.Tables.streamed.each(ctx, t, func(run *dataset.Table) error { return e.Add(ctx, run) }); err != nil {
		return tabular.Metrics{}, err
	}
	return e.Metrics()
}

// parameters counts those that applying the model reads.
func (j *Job) parameters() (count int) {
	for _, l := range j.Model.Layers() {
		if count += (l.Inputs() + 1) * l.Outputs(); j.Model.Head() == models.NoHead {
			count += l.Inputs()
		}
	}
	return count
}
