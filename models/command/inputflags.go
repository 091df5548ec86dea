package command

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/dataset/known"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/series"
	"github.com/strata/strata/models/run"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/models/tabular"
)

const (
	runUsage = "the `RUN`: its folder, or a model file"
	// rowsAtOnce keeps memory constant, however long the file.
	rowsAtOnce, cellsAtOnce = 4000, 1 << 20
)

func loadModel(c *console, path string) (tabular.Model, error) {
	if path == "" {
		return tabular.Model{}, usagef("there is no model; name a run's folder or a model file with -run")
	}
	m, err := c.network.Load(path)
	if s, isRun := run.ReadSpec(path); errors.Is(err, fs.ErrNotExist) && isRun == nil {
		err = fmt.Errorf("%s has no model yet; let the run finish, or go on with `%s resume %[1]s`", path, cmp.Or(s.Network.Graph, "train-graph"))
	}
	return tabular.Model{Model: m, Warn: c.warn}, badInput(err)
}

// inputFlags name a model and the rows that it is applied to.
type inputFlags struct {
	run, in string
	sets    list
	// codes says that the rows are codes, and so nothing like the training file.
	codes bool
	// oneDocument says that a text file is one row.
	oneDocument bool
	// verbatim says that the output has to line up with the rows.
	verbatim bool
}

func defineInputFlags(f *flag.FlagSet) *inputFlags {
	in := &inputFlags{}
	f.StringVar(&in.run, "run", "", runUsage)
	f.StringVar(&in.in, "in", "", "the rows: a `FILE`, a folder, - for standard input, or a known set such as mnist for its test rows")
	f.Var(&in.sets, "set", "say how the file is read by a `data.key=value`, such as data.delimiter=tab; may be repeated")
	return in
}

// options takes those of the run for a file that it was trained or tested on.
func (f *inputFlags) options(c *console, m *models.Model) (options files.Options, err error) {
	s := &spec.Spec{}
	if trained, err := run.ReadSpec(f.run); err == nil {
		if path, _ := filepath.Abs(f.in); path == trained.Data.Source || path == trained.Data.Test {
			s.Data.ReadOptions = trained.Data.ReadOptions
		}
	}
	if err := assign(c, s, f.sets); err != nil {
		return files.Options{}, err
	}
	if !reflect.DeepEqual(s.Flatten(), (&spec.Spec{Data: spec.Data{ReadOptions: s.Data.ReadOptions}}).Flatten()) {
		return files.Options{}, usagef("here -set takes only the keys that say how a file is read, such as data.delimiter; the rest is fixed in the model")
	}
	options = s.Data.ReadOptions
	options.OneDocument, options.Verbatim = f.oneDocument, f.verbatim
	if !f.codes {
		options.Expect, err = run.Expecting(m)
	}
	return options, err
}

// each visits the rows in runs.
func (f *inputFlags) each(ctx context.Context, c *console, m *models.Model, visit func(*dataset.Table) error) error {
	if f.in == "" {
		return usagef("there are no rows; name a file with -in")
	}
	if known.Has(f.in) && len(f.sets) > 0 {
		return usagef("%s is a known data set, so -set has no file to describe", f.in)
	} else if known.Has(f.in) {
		return eachKnown(ctx, c, f.in, visit)
	}
	options, err := f.options(c, m)
	if err != nil {
		return err
	}
	reader, err := files.Open(ctx, f.in, options)
	if err != nil {
		return badInput(err)
	}
	defer func() { _ = reader.Close() }()
	told := 0
	tell := func() {
		for notes := reader.Notes(); told < len(notes); told++ {
			c.note(notes[told])
		}
	}
	for t, err := range f.parts(reader, tabular.Model{Model: m, Warn: c.warn}) {
		if err != nil {
			return badInput(err)
		}
		if err := cmp.Or(ctx.Err(), visit(t)); err != nil {
			return err
		}
		tell() // since a pipe may never end
	}
	tell()
	return nil
}

// parts reads a series whole, since the row before any may stand anywhere, unless it comes through a pipe.
func (f *inputFlags) parts(reader *files.Reader, m tabular.Model) iter.Seq2[*dataset.Table, error] {
	return func(yield func(*dataset.Table, error) bool) {
		w, _ := series.Of(m.Model.Metadata) // a damaged one is reported where it is used
		rows, stream := rowsAtOnce, series.Stream{Window: w}
		windows := w != nil && !f.codes
		if windows {
			rows = min(rows, max(cellsAtOnce/w.Length/len(w.Inputs), 16))
		}
		if info, err := os.Stat(f.in); windows && f.in != "-" && (err != nil || info.Mode()&fs.ModeNamedPipe == 0) {
			if t, err := reader.ReadAll(); err != nil {
				yield(nil, err)
			} else {
				m.Parts(t, rows)(yield)
			}
			return
		}
		for {
			t, err := reader.Next(rows)
			if err == nil && windows {
				t, err = stream.Next(t)
			}
			if errors.Is(err, io.EOF) || !yield(t, err) {
				return
			}
		}
	}
}

func eachKnown(ctx context.Context, c *console, name string, visit func(*dataset.Table) error) error {
	_, test, err := known.Load(ctx, name, known.Options{Notify: c.note})
	if err != nil {
		return err
	}
	indices := make([]int, test.Len())
	for i := range indices {
		indices[i] = i
	}
	for part := range slices.Chunk(indices, rowsAtOnce) {
		if err := cmp.Or(ctx.Err(), visit(test.Select(part))); err != nil {
			return err
		}
	}
	return nil
}
