package tabular

import (
	"fmt"
	"iter"
	"regexp"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/internal/series"
)

// window returns the model's window, or nil.
func (m Model) window() (*series.Window, error) {
	w, err := series.Of(m.Model.Metadata)
	if p := m.Model.Preprocessing; w != nil && (p == nil || len(p.Columns()) != w.Length*len(w.Inputs) || p.Width()%w.Length != 0) {
		return nil, fmt.Errorf("the model has a window of %d rows, which its preprocessing does not fit", w.Length)
	}
	return w, err
}

// history returns nil unless the model has a window, and the table's rows lack theirs.
func (m Model) history(t *dataset.Table) (*series.History, error) {
	if series.Depths(t) != nil {
		return nil, nil
	}
	w, err := m.window()
	if w == nil {
		return nil, err
	}
	h, err := w.Link(t)
	if err != nil {
		return nil, err
	}
	for _, note := range h.Notes {
		m.warn(note)
	}
	return h, nil
}

// windowed returns a table whose rows have the windows that the model needs, if any.
func (m Model) windowed(t *dataset.Table) (*dataset.Table, error) {
	h, err := m.history(t)
	if h == nil {
		return t, err
	}
	return h.Rows(0, t.Len()), nil
}

// Parts cuts a table into parts of so many rows, which give the results that the whole
// would. For a model with a window, each row so gets those before it as further columns.
func (m Model) Parts(t *dataset.Table, rows int) iter.Seq2[*dataset.Table, error] {
	return func(yield func(*dataset.Table, error) bool) {
		h, err := m.history(t)
		if err != nil {
			yield(nil, err)
			return
		}
		for first, size := 0, max(rows, 1); first < t.Len(); first += size {
			end := min(first+size, t.Len())
			var part *dataset.Table
			if h != nil {
				part = h.Rows(first, end)
			} else {
				indices := make([]int, end-first)
				for i := range indices {
					indices[i] = first + i
				}
				part = t.Select(indices)
			}
			if !yield(part, nil) {
				return
			}
		}
	}
}

// ofEarlierRow finds the warnings on a window's earlier rows, which each of those has given itself.
var ofEarlierRow = regexp.MustCompile(`^column ".*\[-\d+\]" `)

// beforeStart also marks the rows of each window that lie before its series' start.
type beforeStart struct {
	dataset.Rows
	length int
	depths []float64
}

func (b beforeStart) ReadRow(i int, dst []float32) {
	b.Rows.ReadRow(i, dst)
	for j := range (b.length - 1 - int(min(max(b.depths[i], 0), float64(b.length-1)))) * (len(dst) / b.length) {
		dst[j] = 1
	}
}
