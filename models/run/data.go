package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/dataset/known"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/apply"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/spec"
)

// Tables is a spec's data, split. Validation and Test may be nil. Where the data
// is streamed, each is a random sample of its rows.
type Tables struct{ Train, Validation, Test *dataset.Table }

// open reads a spec's source, unless Choose has just done so.
func (r *Runner) open(ctx context.Context, s *spec.Spec) (*tables.Source, error) {
	last := r.surveyed
	r.surveyed = nil
	return tables.Open(ctx, s, tables.Options{Memory: r.budget(s), LimitMemory: r.LimitMemory, Note: r.note}, last)
}

func (r *Runner) load(ctx context.Context, s *spec.Spec) (tables.Tables, error) {
	source, err := r.open(ctx, s)
	if err != nil {
		return tables.Tables{}, err
	}
	return source.Split(ctx, s)
}

// anchor makes the spec's paths absolute, so that it repeats the run from any folder.
func anchor(s *spec.Spec) {
	for _, path := range []*string{&s.Data.Source, &s.Data.Test, &s.Data.Validation.File, &s.Network.From, &s.Data.Cache} {
		if *path == "" || tables.IsStandardInput(*path) || known.Has(*path) && path != &s.Network.From {
			continue
		}
		if absolute, err := filepath.Abs(*path); err == nil {
			*path = absolute
		}
	}
}

// keepReading makes a run's own spec split its data as it did then, whatever memory there is now.
func keepReading(s *spec.Spec) { s.Data.Stream = cmp.Or(s.Data.Stream, new(false)) }

// Rows reads one split of a run's data again: "train", "validation" or "test",
// or for "" the last of these that the run has. It visits the rows in one or more parts.
// An ensemble without validation rows has its first fold in their place: see [ModelFor].
func (r *Runner) Rows(ctx context.Context, dir, split string, visit func(*dataset.Table) error) error {
	s, err := ReadSpec(dir)
	if err != nil {
		return inputError(fmt.Errorf("%w, so its data is unknown; name a file with -in", err))
	}
	keepReading(s)
	t, err := r.load(ctx, s)
	if err != nil {
		return inputError(err)
	}
	byFold := t.Folds != nil && t.Validation == nil
	if byFold {
		t.Validation = t.InFold(0)
	}
	if split == "" {
		split, _ = t.Fairest()
	}
	rows := t.ByName()[split]
	if rows == nil {
		return inputError(fmt.Errorf("the run has no %q rows, only %q", split, slices.Sorted(maps.Keys(t.ByName()))))
	}
	r.notef("taking the run's %s rows", split)
	// The training rows' digest is taken after those without a target are left out.
	if then, err := readOrigin(dir); err == nil && split != "train" && (!byFold || split == "test") && then.Data[split] != t.Digest(rows) {
		r.warnf("%s has changed since the run, so these are other %s rows than its summary's, and it may have trained on some", rows.Origin, split)
	}
	return t.Each(ctx, rows, visit)
}

func rememberReading(m *models.Model, d spec.Data, training *dataset.Table) {
	text, _ := json.Marshal(files.Expecting(training, d.ReadOptions)) // strings and numbers cannot fail
	m.Metadata[apply.ReadingKey] = string(text)
}

// Expecting returns what a run's model knows of its training file. As
// [files.Options.Expect], it has new files read in the same way.
func Expecting(m *models.Model) (e files.Expect, err error) {
	e, err = apply.Expecting(m)
	return e, inputError(err)
}
