package experiment

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/strata/strata/internal/durable"
	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/models/run"
)

// Options says where and how an experiment is carried out. The zero value works.
type Options struct {
	// Dir gets a folder for each experiment, and the folders "runs" and "baselines",
	// which all experiments share. The default is "results".
	Dir string
	// Quick takes fewer rows and epochs, and for some experiments Adam.
	Quick bool
	// Set holds assignments, as for spec.Spec.Set, that change every run.
	Set []string
	// Runner, if set, carries out the runs and hears of the progress.
	Runner *run.Runner
}

// lab is an experiment in progress.
type lab struct {
	Options
	result *Result
}

// Reproduce carries the experiment out, and writes results.md and its figures.
// Runs and slow baselines that Dir already holds are reused, and unfinished runs resumed.
// After an interruption or a failure, results.md holds the tables that were complete.
func (e Experiment) Reproduce(ctx context.Context, o Options) (*Result, error) {
	if e.conduct == nil {
		return nil, fmt.Errorf("the experiment %q is not one of All", e.Name)
	}
	o.Dir, o.Runner = cmp.Or(o.Dir, "results"), cmp.Or(o.Runner, &run.Runner{})
	folder := e.Name
	if o.Quick {
		folder += "-quick"
	}
	if len(o.Set) > 0 {
		folder += "-" + fingerprint(o.Set...)
	}
	l := &lab{o, &Result{Title: e.Summary, Dir: filepath.Join(o.Dir, folder), Reduced: o.Quick, Changes: o.Set}}
	path := filepath.Join(l.result.Dir, "results.md")
	if err := e.conduct(ctx, l); err != nil {
		if len(l.result.Tables) > 0 {
			l.result.Title += " (unfinished)"
			_ = writeFile(path, []byte(l.result.Markdown())) // the first error matters more
		}
		return nil, err
	}
	return l.result, writeFile(path, []byte(l.result.Markdown()))
}

func (l *lab) progress(format string, args ...any) {
	if l.Runner.Note != nil {
		l.Runner.Note(fmt.Sprintf(format, args...))
	}
}

func (l *lab) note(format string, args ...any) {
	l.result.Notes = append(l.result.Notes, fmt.Sprintf(format, args...))
}

func (l *lab) table(t Table) { l.result.Tables = append(l.result.Tables, t) }

func (l *lab) draw(name, caption string, f figure.Figure) error {
	file := name + ".svg"
	if _, raster := f.(figure.Sheet); raster {
		file = name + ".png"
	}
	l.result.Figures = append(l.result.Figures, Figure{file, caption})
	files, err := f.Render()
	if err != nil {
		return fmt.Errorf("drawing %s: %w", name, err)
	}
	return files.Save(filepath.Join(l.result.Dir, name))
}

// fingerprint is a short name for some texts.
func fingerprint(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return fmt.Sprintf("%x", sum[:4])
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return durable.WriteBytes(path, content)
}

func slug(name string) string { return strings.ReplaceAll(strings.ToLower(name), " ", "-") }
