package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/strata/strata/internal/version"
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
	f, err := r.reopen(dir)
	if err != nil {
		return nil, err
	}
	defer f.release()
	if f.finished() {
		return r.ended(dir)
	}
	j, err := r.prepareAgain(ctx, f, then)
	if err != nil {
		return nil, inputError(err)
	}
	return j.resume(ctx, f, then)
}

// reopen holds a run's folder, unless another rank writes it.
func (r *Runner) reopen(dir string) (*folder, error) {
	if r.follows() {
		return &folder{dir: dir}, nil
	}
	return r.holdFolder(dir)
}

// trainAgain is [Job.Train] on a folder that holds a run.
func (j *Job) trainAgain(ctx context.Context, dir string, then origin) (*Summary, error) {
	f, err := j.runner.reopen(dir)
	if err != nil {
		return nil, err
	}
	defer f.release()
	if f.finished() {
		return nil, inputError(fmt.Errorf("%s holds a finished run, and a run never overwrites; choose another folder", dir))
	}
	s, err := spec.Parse(f.path(specFile), []byte(then.Spec))
	if err != nil {
		return nil, inputError(err)
	}
	was, is := s.Flatten(), j.Spec.Flatten()
	for _, key := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))))) {
		if was[key] != is[key] {
			return nil, inputError(fmt.Errorf("%s holds an interrupted run whose %s is %s, and not %s; give the same settings and data to resume it, or choose another folder",
				dir, key, cmp.Or(was[key], "unset"), cmp.Or(is[key], "unset")))
		}
	}
	if then.Preprocessing != j.rules {
		if j, err = j.runner.prepareAgain(ctx, f, then); err != nil {
			return nil, inputError(err)
		}
	}
	return j.resume(ctx, f, then)
}

func (j *Job) resume(ctx context.Context, f *folder, then origin) (*Summary, error) {
	r := j.runner
	if err := j.checkOrigin(then); err != nil {
		return nil, inputError(err)
	}
	from, err := models.LoadCheckpoint(f.path(checkpointFile))
	if errors.Is(err, fs.ErrNotExist) {
		from = &trainers.Checkpoint{}
		r.notef("the run ended before its first checkpoint, so it starts again")
	} else if err != nil {
		return nil, inputError(fmt.Errorf("%w; remove the file to start the run again", err))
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
		return nil, inputError(err)
	} else if summary.Diverged != "" {
		return summary, fmt.Errorf("%s cannot go on: %s", dir, summary.Diverged)
	}
	r.notef("%s has already finished; `%s resume %[1]s -epochs N` trains its weights further, as a new run", dir, r.program())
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
	if r.Network != nil && s.Network.Graph == "" {
		return nil, fmt.Errorf("%s is a run of a spec's layers, and not of the network %q; resume it with train-graph", f.dir, r.Network.Name)
	} else if r.Network == nil && s.Network.Graph != "" {
		return nil, fmt.Errorf("%s trains the network %q, which is defined in Go; run its program with `resume %[1]s`, or have it call Run on this folder again", f.dir, s.Network.Graph)
	}
	recorded := s.Data.Stream
	keepReading(s)
	j, err := r.prepare(ctx, s, cmp.Or(then.Preprocessing, 1))
	if err != nil {
		return nil, err
	}
	j.Spec.Data.Stream = recorded
	return j, nil
}

// checkOrigin refuses to go on from anything but what the run started from.
func (j *Job) checkOrigin(then origin) error {
	if err := j.checkData(then); err != nil {
		return fmt.Errorf("%w; restore the file, or start a new run", err)
	}
	if j.start != then.Start {
		return fmt.Errorf("%s, which the run started from, has changed; restore it, or start a new run", j.Spec.Network.From)
	}
	if now := version.Current(); j.structure != then.Graph && now == then.Strata {
		return fmt.Errorf("the network %q has changed since the run started; restore it, or start a new run", j.Spec.Network.Graph)
	} else if j.structure != then.Graph {
		j.runner.warnf("the network's graph differs from the one that the run started with, perhaps only since Strata is %s and was %s", now, then.Strata)
	}
	if now := j.kernelName(); now != then.Kernel {
		j.runner.warnf("the run started on the %s kernel and goes on with %s, so its weights may differ by rounding", then.Kernel, now)
	}
	return nil
}
