package run

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/trainers"
)

// ErrFinished is the cause when a run to resume has nothing left to do.
var ErrFinished = errors.New("the run has already ended")

// origin is all that a run started from, which resuming has to find again.
type origin struct {
	Version int    `json:"version"`
	Spec    string `json:"spec"`
	// Data holds a digest of each split, and Start one of the model that network.from names.
	Data   map[string]string `json:"data"`
	Start  string            `json:"start,omitempty"`
	Kernel string            `json:"kernel"`
}

const originVersion = 1

func (j *Job) origin() (origin, error) {
	text, err := j.Spec.Marshal(nil)
	o := origin{Version: originVersion, Spec: string(text), Data: map[string]string{}, Kernel: kernel.Path()}
	for name, t := range j.Tables.byName() {
		o.Data[name] = j.Tables.streamed.digest(t)
	}
	if j.Spec.Network.From != "" && err == nil {
		hash := sha256.New()
		err = j.Model.Write(hash)
		o.Start = fmt.Sprintf("%x", hash.Sum(nil))
	}
	return o, err
}

func (t Tables) byName() map[string]*dataset.Table {
	tables := map[string]*dataset.Table{"train": t.Train}
	if t.Validation != nil {
		tables["validation"] = t.Validation
	}
	if t.Test != nil {
		tables["test"] = t.Test
	}
	return tables
}

// Resume goes on with an interrupted run, to the weights that it would have
// reached. It refuses changed data, and a folder that another process holds.
func (r *Runner) Resume(ctx context.Context, dir string) (*Summary, error) {
	var then origin
	if err := readJSON(filepath.Join(dir, originFile), &then); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, blame(fmt.Errorf("%s is not a run's folder: it has no %s", dir, originFile))
	} else if err != nil {
		return nil, blame(err)
	} else if then.Version > originVersion {
		return nil, blame(fmt.Errorf("%s has the format version %d, but this program reads up to %d; upgrade Strata", dir, then.Version, originVersion))
	}
	if r.Follows() {
		return nil, r.followAgain(ctx, dir, then)
	}
	f, err := holdFolder(dir)
	if err != nil {
		return nil, err
	}
	defer f.release()
	if _, err := os.Stat(f.path(summaryFile)); err == nil {
		return nil, fmt.Errorf("%s: %w", dir, ErrFinished)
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
	for _, stage := range from.Stages {
		j.started = j.started.Add(-time.Duration(stage.Seconds * float64(time.Second)))
	}
	return j.train(ctx, f, from)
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
	j, err := r.Prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	j.Spec.Data.Stream = recorded
	now, err := j.origin()
	if err != nil {
		return nil, err
	}
	for name, t := range j.Tables.byName() {
		if now.Data[name] != then.Data[name] {
			return nil, fmt.Errorf("the data has changed since the run started: the %s rows of %s differ; restore the file, or start a new run", name, t.Origin)
		}
	}
	if now.Start != then.Start {
		return nil, fmt.Errorf("%s, which the run started from, has changed; restore it, or start a new run", s.Network.From)
	}
	if now.Kernel != then.Kernel {
		r.warnf("the run started on the %s kernel and goes on with %s, so its weights may differ by rounding", then.Kernel, now.Kernel)
	}
	return j, nil
}

// Extend returns the spec of a new run that trains a finished run's weights for
// more epochs: of fine-tuning, or of pretraining where the run had none.
func Extend(dir string, epochs int) (*spec.Spec, error) {
	s, err := ReadSpec(dir)
	if err != nil {
		return nil, err
	}
	if _, err := ReadSummary(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, blame(fmt.Errorf("only a finished run can be given more epochs; resume it first, with `train-graph resume %s`", dir))
	} else if err != nil {
		return nil, blame(err)
	}
	keepReading(s)
	s.Network.From, s.Data.PrepOptions = dir, prep.Options{}
	changes := []string{"pretrain.method=none", fmt.Sprint("finetune.epochs=", epochs), "finetune.steps=null", "finetune.threshold=null"}
	if s.Finetune.Method == "none" {
		changes = []string{fmt.Sprint("pretrain.epochs=", epochs), "pretrain.steps=null", "pretrain.threshold=null"}
	} else {
		for i := range s.Network.Layers {
			s.Network.Layers[i].Pretrain = spec.Pretrain{}
		}
		s.Pretrain, s.Finetune.HeadEpochs = spec.Pretrain{}, nil
	}
	for i := range s.Network.Layers {
		s.Network.Layers[i].Init, s.Network.Layers[i].InitScale = "", 0
	}
	if f := &s.Finetune; f.Refit != "" && f.Refit != "none" { // the validation rows have been trained on
		f.Refit, f.Patience, f.Monitor, s.Data.Validation = "", nil, "", spec.Validation{}
	}
	for _, change := range changes {
		if _, err := s.Set(change); err != nil {
			return nil, blame(err)
		}
	}
	return s, nil
}
