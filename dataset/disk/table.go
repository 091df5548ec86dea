package disk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/selection"
)

// Table is a [dataset.Table] on disk, or some of its rows.
type Table struct {
	entry  *entry
	rows   int
	digest string
	// filters narrow the stored rows down, one after another.
	filters []filter
}

// filter returns the rows of a run to keep. first counts the rows that came to it before.
type filter func(run *dataset.Table, first int) ([]int, error)

// Table returns an entry. If that has to be made, fill adds its rows in runs of
// a few megabytes, and returns any notes to keep with them.
func (c Cache) Table(ctx context.Context, name, stamp string, fill func(add func(*dataset.Table) error) (notes []string, err error)) (*Table, error) {
	e, err := c.entry(ctx, name, stamp, func(w *entryWriter) (err error) {
		var first *dataset.Table
		var buffer encoder
		digest := sha256.New()
		w.Notes, err = fill(func(run *dataset.Table) error {
			err := run.Check()
			if err == nil && run.Block != nil && selection.Of(run.Block.Values).Indices != nil {
				run, err = dataset.Concat(run) // which copies a view's rows
			}
			if first = cmp.Or(first, run); err != nil {
				return err
			}
			if err := run.CheckLike(first); err != nil || run.Len() == 0 {
				return err
			}
			if w.Rows += run.Len(); run.Block != nil {
				_, cols := run.Block.Values.Dims()
				w.Width = max(w.Width, cols)
			}
			buffer = buffer[:0]
			buffer.place(run)
			start := len(buffer)
			buffer.content(run)
			digest.Write(native.AppendUint32(nil, crc32.Checksum(buffer[start:], castagnoli)))
			return w.piece(buffer)
		})
		w.Digest = fmt.Sprintf("%.16x", digest.Sum(native.AppendUint64(nil, uint64(w.Width))))
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Table{entry: e, rows: e.Rows, digest: e.Digest}, nil
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.rows }

// Digest returns a hash of the rows.
func (t *Table) Digest() string { return t.digest }

// Notes returns those that the entry was made with.
func (t *Table) Notes() []string { return slices.Clone(t.entry.Notes) }

// Close releases the file, also for the tables that share it through [Table.Split].
func (t *Table) Close() error { return t.entry.file.Close() }

// Runs passes over the rows in order. It ends after an error.
func (t *Table) Runs(ctx context.Context) iter.Seq2[*dataset.Table, error] {
	return func(yield func(*dataset.Table, error) bool) {
		seen := make([]int, 1+len(t.filters))
		for i := range t.entry.pieces() {
			run, err := t.run(ctx, i, seen)
			if err != nil {
				yield(nil, err)
				return
			}
			if run != nil && !yield(run, nil) {
				return
			}
		}
	}
}

// run returns nil where no row of piece i is left. seen counts the stored rows
// so far, and then those that came to each filter.
func (t *Table) run(ctx context.Context, i int, seen []int) (*dataset.Table, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	content, err := t.entry.piece(i)
	if err != nil {
		return nil, err
	}
	run := (*decoder)(&content).table(t.entry.Width)
	if run.Lines == nil { // so that messages count rows from the table's start
		run.Lines = make([]int, run.Len())
		for k := range run.Lines {
			run.Lines[k] = seen[0] + k + 1
		}
	}
	seen[0] += run.Len()
	for k, keep := range t.filters {
		indices, err := keep(run, seen[1+k])
		if seen[1+k] += run.Len(); err != nil || len(indices) == 0 {
			return nil, err
		}
		if run, err = dataset.Concat(run.Select(indices)); err != nil { // a copy lets go of the other rows
			return nil, err
		}
	}
	return run, nil
}
