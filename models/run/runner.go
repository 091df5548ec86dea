// Package run carries a spec out into a run's folder: it reads and splits the
// data, fits the preprocessing, trains with checkpoints, and writes the model,
// the metrics and the report. docs/runs.md describes the folder.
package run

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/disk"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/trainers"
)

// The files in a run's folder, beside models.FileName.
const (
	specFile       = "spec.yaml"
	metricsFile    = "metrics.jsonl"
	summaryFile    = "summary.json"
	graphFile      = "graph.svg"
	checkpointFile = "checkpoint.safetensors"
	originFile     = "run.json"
	lockFile       = ".lock"
)

// Runner prepares and carries out runs, one at a time. The zero value works, and says nothing.
type Runner struct {
	Observer trainers.Observer
	// Note hears of what was decided, and Warn of what was tolerated, once each.
	Note, Warn func(message string)

	// Group, if set, shares training among processes, which all make the same calls.
	Group trainers.Group
	// Neighbours is how many of them share this machine's memory.
	Neighbours int
	// Limit hears the bytes that a run has to stay within, if it streams its data.
	// Garbage counts too, so a program should pass that on to debug.SetMemoryLimit.
	Limit func(bytes int64)

	streamed streamed
	tables   map[string][2]*dataset.Table // standard input can be read only once
	said     sync.Map
}

func (r *Runner) say(listener func(string), message string) {
	if _, again := r.said.LoadOrStore(message, true); !again && listener != nil {
		listener(message)
	}
}

func (r *Runner) notef(format string, args ...any) { r.say(r.Note, fmt.Sprintf(format, args...)) }
func (r *Runner) warnf(format string, args ...any) { r.say(r.Warn, fmt.Sprintf(format, args...)) }
func (r *Runner) warn(message string)              { r.say(r.Warn, message) }

// InputError marks a mistake in what was asked for: a spec, its data, or a folder.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// blame marks an error as the input's, unless it is an interruption or the machine's.
func blame(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.As(err, new(*unavailableError)) || errors.As(err, new(*disk.Error)) {
		return err
	}
	return &InputError{err}
}

// unavailableError is a failure to get a known data set.
type unavailableError struct{ error }

func (e *unavailableError) Unwrap() error { return e.error }

// Run prepares a spec and trains it into the folder dir, which must be new or empty.
func (r *Runner) Run(ctx context.Context, s *spec.Spec, dir string) (*Summary, error) {
	job, err := r.Prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	return job.Train(ctx, dir)
}
