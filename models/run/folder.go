package run

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/strata/strata/internal/durable"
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
	eventsFolder   = "tensorboard"
	lockFile       = ".lock"
)

// folder is a run's folder, held by this process.
type folder struct {
	dir  string
	lock *flock.Flock
}

// createFolder holds a folder that is new, or that has nothing of value.
func (r *Runner) createFolder(dir string) (*folder, error) {
	if err := os.MkdirAll(dir, 0o777); errors.Is(err, syscall.ENOTDIR) {
		return nil, inputError(fmt.Errorf("%s cannot be a run's folder, since a file is in the way; choose another name", dir))
	} else if err != nil {
		return nil, fmt.Errorf("creating the run's folder: %w", err)
	}
	if err := r.refuseUsed(dir); err != nil {
		return nil, err
	}
	f, err := r.holdFolder(dir)
	if err != nil {
		return nil, err
	}
	if err := r.refuseUsed(dir); err != nil { // another process may have come and gone
		f.release()
		return nil, err
	}
	return f, nil
}

func (r *Runner) refuseUsed(dir string) error {
	entries, err := os.ReadDir(dir)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] != '.' }) {
		return &InputError{fmt.Errorf("%s is not empty, and a run never overwrites; choose another folder, or go on with `%s resume %[1]s`", dir, r.program())}
	}
	return err
}

// holdFolder takes a lock that the system releases when the process ends.
func (r *Runner) holdFolder(dir string) (*folder, error) {
	lock := flock.New(filepath.Join(dir, lockFile))
	held, err := lock.TryLock()
	if durable.Unsupported(err) {
		r.warnf("the file system of %s has no locks, so nothing keeps a second process out of this run", dir)
		return &folder{dir, lock}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	if !held {
		return nil, &InputError{fmt.Errorf("%s is held by a process that is still running; wait for it, or stop it", dir)}
	}
	durable.Sweep(dir)
	return &folder{dir, lock}, nil
}

func (f *folder) release() {
	if f.lock != nil {
		_ = f.lock.Unlock()
	}
}

func (f *folder) finished() bool {
	_, err := os.Stat(f.path(summaryFile))
	return err == nil
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) writeJSON(name string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return durable.WriteBytes(f.path(name), append(text, '\n'))
}

func (f *folder) writeSpec(s *spec.Spec) error {
	text, err := s.Marshal(nil)
	if err != nil {
		return err
	}
	return durable.WriteBytes(f.path(specFile), text)
}

// startMetrics rewrites the metrics as far as a checkpoint has them, and opens them for more.
func (f *folder) startMetrics(from *trainers.Checkpoint) (*os.File, error) {
	var lines bytes.Buffer
	for _, stage := range from.Stages {
		for _, epoch := range stage.Epochs {
			if err := json.NewEncoder(&lines).Encode(epoch); err != nil {
				return nil, err
			}
		}
	}
	if err := durable.WriteBytes(f.path(metricsFile), lines.Bytes()); err != nil {
		return nil, err
	}
	return os.OpenFile(f.path(metricsFile), os.O_WRONLY|os.O_APPEND, 0)
}
