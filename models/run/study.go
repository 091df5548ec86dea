package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/models/tabular"
	"github.com/strata/strata/trainers"
)

const studyFile = "study.json"

// study is the record of a cross-validation or of a search, from which either resumes.
type study struct {
	Question question `json:"question"`
	// Folds or Trials holds those that have ended.
	Folds  []tabular.Metrics `json:"folds,omitempty"`
	Trials []trial           `json:"trials,omitempty"`
}

// question is all that has to be the same for a study to go on.
type question struct {
	Spec   string        `json:"spec"`
	Data   string        `json:"data"`
	Folds  int           `json:"folds,omitempty"`
	Time   time.Duration `json:"time,omitempty"`
	Ranges []Range       `json:"ranges,omitempty"`
}

// steady returns a copy of a spec whose splits do not move with its seed, and that is the same from any folder.
func steady(s *spec.Spec) *spec.Spec {
	s = s.Clone()
	if anchor(s); s.Data.Seed == nil {
		s.Data.Seed = new(uint64(1))
	}
	return s
}

// openStudy holds a folder that is new, or that has a study of the same question.
func (r *Runner) openStudy(dir string, s *spec.Spec, t tables.Tables, q question) (f *folder, st study, err error) {
	text, err := s.Marshal(nil)
	if err != nil {
		return nil, st, err
	}
	q.Spec, q.Data = string(text), t.Digest(t.Train)
	if err := readJSON(filepath.Join(dir, studyFile), &st); isAbsent(err) {
		if f, err = r.createFolder(dir); err != nil {
			return nil, st, err
		}
		st.Question = q
		if err = f.writeJSON(studyFile, st); err != nil {
			f.release()
		}
		return f, st, err
	} else if err != nil {
		return nil, st, inputError(err)
	}
	if tables.Stamp(st.Question) != tables.Stamp(q) {
		return nil, st, inputError(fmt.Errorf("%s was begun with other settings or other data; give the same to go on, or choose another folder", dir))
	}
	if f, err = r.holdFolder(dir); err == nil {
		r.notef("going on after the %d folds or trials in %s", len(st.Folds)+len(st.Trials), dir)
	}
	return f, st, err
}

// ResumeStudy goes on with [Runner.CrossValidate] or [Runner.Tune] in their folder, and returns the result of the one
// that it was. Where the folder has neither, or a search that has become a run, it returns nothing.
func (r *Runner) ResumeStudy(ctx context.Context, dir string) (*CrossValidation, *Summary, error) {
	var st study
	err := readJSON(filepath.Join(dir, studyFile), &st)
	if _, noRun := readOrigin(dir); isAbsent(err) || noRun == nil {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, inputError(err)
	}
	q := st.Question
	s, err := spec.Parse(filepath.Join(dir, studyFile), []byte(q.Spec))
	if err != nil {
		return nil, nil, inputError(err)
	} else if q.Folds > 0 {
		result, err := r.CrossValidate(ctx, s, q.Folds, dir)
		return result, nil, err
	}
	summary, err := r.Tune(ctx, s, q.Time, q.Ranges, dir)
	return nil, summary, err
}

// prepareOn is [Runner.Prepare] for rows that have been read and split. A job that
// is like this one, if there is one, gives the preprocessing and the encoded rows.
func (r *Runner) prepareOn(ctx context.Context, s *spec.Spec, t tables.Tables, like *Job) (*Job, error) {
	j := &Job{runner: r, started: time.Now(), rules: prep.Version, tables: t, like: like}
	if err := r.checkNetwork(s); err != nil {
		return nil, inputError(err)
	}
	return j, inputError(j.prepare(ctx, s))
}

// trainQuietly trains a job with a checkpoint at path and no other file, and returns the finished stages.
func (j *Job) trainQuietly(ctx context.Context, path string) (*trainers.Checkpoint, error) {
	from, err := models.LoadCheckpoint(path)
	if errors.Is(err, fs.ErrNotExist) {
		from = &trainers.Checkpoint{}
	} else if err != nil {
		return nil, inputError(fmt.Errorf("%w; remove the file to go on without it", err))
	}
	t := j.trainer(from)
	t.Save = func(c *trainers.Checkpoint) error { return models.SaveCheckpoint(path, c) }
	_, err = j.runStages(ctx, t)
	return t.Finished(), err
}

// record writes the study after a fold or a trial, whose checkpoint is then of no use.
func (f *folder) record(st study, checkpoint string) error {
	if err := f.writeJSON(studyFile, st); err != nil {
		return err
	}
	if err := os.Remove(checkpoint); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f *folder) checkpointOf(number int) string {
	return f.path(fmt.Sprintf("checkpoint-%d.safetensors", number))
}

func oneLine(value any) string {
	text, _ := json.Marshal(value) // numbers and names cannot fail
	return string(text)
}
