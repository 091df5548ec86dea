// Package run carries a spec out into a run's folder: it reads and splits the
// data, fits the preprocessing, trains with checkpoints, and writes the model,
// the metrics and the report. docs/runs.md describes the folder.
//
// [Runner.Choose] completes a spec from its data, [Runner.Run] carries one out,
// and [Runner.Resume] goes on after an interruption. The other functions read or
// draw what is in a run's folder. With [Runner.Network], all of this serves a graph
// that Go defines.
package run

import (
	"context"
	"fmt"
	"sync"

	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/trainers"
)

// Runner prepares and carries out runs, one at a time. The zero value works, and says nothing.
type Runner struct {
	// Network, if set, is trained in place of a spec's layers. A spec then needs only
	// its data: unless it has network.graph, [Runner.Choose] completes it.
	Network *Network

	// Observer hears of training's progress.
	Observer trainers.Observer
	// Note hears of what was decided, and Warn of what was tolerated. A runner
	// says each thing once.
	Note, Warn func(message string)

	// Group, if set, shares training among processes, which all make the same
	// calls. Rank 0 writes the run; the others only train, and get no summary.
	Group trainers.Group
	// Memory is the bytes that a run may use where its spec does not say. Zero
	// means all that the machine or its container has.
	Memory int64
	// LimitMemory hears the bytes that a run has to stay within.
	// Garbage counts too, so pass that on to [runtime/debug.SetMemoryLimit].
	LimitMemory func(bytes int64)

	// surveyed is what Choose read, for the next Prepare: standard input can be read only once.
	surveyed *tables.Source
	said     sync.Map
}

// program is what messages call the command.
func (r *Runner) program() string {
	if r.Network != nil {
		return r.Network.Name
	}
	return "train-graph"
}

func (r *Runner) say(listener func(string), message string) {
	if _, again := r.said.LoadOrStore(message, true); !again && listener != nil {
		listener(message)
	}
}

func (r *Runner) notef(format string, args ...any) { r.say(r.Note, fmt.Sprintf(format, args...)) }
func (r *Runner) warnf(format string, args ...any) { r.say(r.Warn, fmt.Sprintf(format, args...)) }
func (r *Runner) note(message string)              { r.say(r.Note, message) }
func (r *Runner) warn(message string)              { r.say(r.Warn, message) }

// Run prepares a spec and trains it into the folder dir, as [Job.Train] does.
func (r *Runner) Run(ctx context.Context, s *spec.Spec, dir string) (*Summary, error) {
	job, err := r.Prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	return job.Train(ctx, dir)
}
