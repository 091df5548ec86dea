package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/strata/strata/models"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/trainers"
)

// Resume goes on with an interrupted run, to the weights that it would have
// reached. It refuses changed data, and a folder that another process holds.
// A run that has finished only returns its summary, so Resume can be repeated.
func (r *Runner) Resume(ctx context.Context, dir string) (*Summary, error) {
	then, err := readOrigin(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir}
	if !r.follows() {
		if f, err = r.holdFolder(dir); err != nil {
			return nil, err
		}
		defer f.release()
	}
	if _, err := os.Stat(f.path(summaryFile)); err == nil {
		return r.ended(dir)
	}
	j, err := r.prepareAgain(ctx, f, then)
	if err != nil {
		return nil, blame(err)
	}
	from, err := models.LoadCheckpoint(f.path(checkpointFile))
	if errors.Is(err, fs.ErrNotExist) {
		from = &trainers.Checkpoint{}
		r.notef("the run ended before its first checkpoint, so it starts again")
	} else if err != nil {
		return nil, blame(fmt.Errorf("%w; remove the file to start the run again", err))
	}
	if r.follows() {
		return nil, j.follow(ctx, from)
	}
	for _, stage := range from.Stages {
		j.started = j.started.Add(-time.Duration(stage.Seconds * float64(time.Second)))
	}
	return j.train(ctx, f, from)
}

// ended is Resume for a run that has nothing left to do.
func (r *Runner) ended(dir string) (*Summary, error) {
	if r.follows() {
		return nil, nil
	}
	summary, err := ReadSummary(dir)
	if err != nil {
		return nil, blame(err)
	} else if summary.Diverged != "" {
		return summary, fmt.Errorf("%s cannot go on: %s", dir, summary.Diverged)
	}
	r.notef("%s has already finished; `train-graph resume %[1]s -epochs N` trains its weights further, as a new run", dir)
	return summary, nil
}

func (r *Runner) prepareAgain(ctx context.Context, f *folder, then origin) (*Job, error) {
	// A run with a time budget rewrites its own spec just before it ends.
	if text, err := os.ReadFile(f.path(specFile)); err == nil && string(text) != then.Spec && !strings.Contains(then.Spec, " time: ") {
		return nil, fmt.Errorf("%s was edited, but a run resumes with the settings that it started with; "+
			"remove the file to resume, or train a new run from it", f.path(specFile))
	}
	s, err := spec.Parse(f.path(specFile), []byte(then.Spec))
	if err != nil {
		return nil, err
	}
	recorded := s.Data.Stream
	keepReading(s)
	j, err := r.prepare(ctx, s, cmp.Or(then.Preprocessing, 1))
	if err != nil {
		return nil, err
	}
	j.Spec.Data.Stream = recorded
	if err := j.checkData(then); err != nil {
		return nil, fmt.Errorf("%w; restore the file, or start a new run", err)
	}
	if j.start != then.Start {
		return nil, fmt.Errorf("%s, which the run started from, has changed; restore it, or start a new run", s.Network.From)
	}
	if now := j.kernelName(); now != then.Kernel {
		r.warnf("the run started on the %s kernel and goes on with %s, so its weights may differ by rounding", then.Kernel, now)
	}
	return j, nil
}
