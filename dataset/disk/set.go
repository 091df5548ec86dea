package disk

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// Set is a [dataset.Source] on disk, which reads ahead of its caller. For one who
// takes every row in turn it holds two windows of about 32 MB. For one who takes
// a share of each batch, it reads only those rows.
type Set struct {
	entry *entry

	mutex          sync.Mutex
	present, ahead *load
	// The last read went from first up to end in the order of shuffle.
	shuffle    uint64
	first, end int
}

// Set returns an entry. If that has to be made, fill adds its rows in parts, and
// returns any notes to keep with them.
func (c Cache) Set(ctx context.Context, name, stamp string, fill func(add func(dataset.Set) error) (notes []string, err error)) (*Set, error) {
	e, err := c.entry(ctx, name, stamp, func(w *entryWriter) (err error) {
		blocks := &blockWriter{entryWriter: w}
		if w.Notes, err = fill(blocks.add); err != nil {
			return err
		}
		return blocks.flush()
	})
	if err != nil {
		return nil, err
	}
	return &Set{entry: e}, nil
}

// Len returns the number of rows.
func (s *Set) Len() int { return s.entry.Rows }

// Widths returns the number of columns of each field.
func (s *Set) Widths() map[string]int { return s.entry.widths() }

// Notes returns those that the entry was made with.
func (s *Set) Notes() []string { return slices.Clone(s.entry.Notes) }

// Close releases the file.
func (s *Set) Close() error { return s.entry.file.Close() }

// Read implements [dataset.Source].
func (s *Set) Read(into dataset.Batch, shuffle uint64, first int) error {
	fields, rows, err := s.arrange(into)
	if err != nil {
		return err
	}
	end := first + rows
	if first < 0 || end > s.Len() {
		return fmt.Errorf("rows %d to %d were asked for, but the data has %d", first+1, end, s.Len())
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	inTurn := shuffle == s.shuffle && first == s.end || shuffle == 0 && first == 0
	for at := first; at < end; at = s.present.to {
		s.reach(shuffle, at, end, inTurn)
		if err := s.decode(fields, first, at, min(end, s.present.to)); err != nil {
			s.present = nil
			return err
		}
	}
	switch stride := first - s.first; {
	case end == s.Len() || rows == 0:
		s.present, s.ahead = nil, nil
	case inTurn && s.present.to < s.Len() && !s.ahead.has(shuffle, s.present.to):
		s.ahead = s.entry.loadWindow(shuffle, s.present.to)
	case !inTurn && shuffle == s.shuffle && stride > rows && end+stride <= s.Len() && !s.present.has(shuffle, first+stride):
		s.ahead = s.entry.loadRows(shuffle, first+stride, end+stride)
	}
	s.shuffle, s.first, s.end = shuffle, first, end
	return nil
}

// arrange puts a batch's matrices in the order of the stored fields.
func (s *Set) arrange(into dataset.Batch) (fields []dataset.Matrix, rows int, err error) {
	fields = make([]dataset.Matrix, len(s.entry.Fields))
	for name, m := range into {
		k := slices.Index(s.entry.Fields, name)
		if k < 0 {
			return nil, 0, fmt.Errorf("the data has no field %q, only %q", name, s.entry.Fields)
		} else if m.Cols != s.entry.Widths[k] {
			return nil, 0, fmt.Errorf("field %q has %d columns, but %d are needed", name, s.entry.Widths[k], m.Cols)
		}
		fields[k], rows = m, max(rows, m.Rows)
	}
	return fields, rows, nil
}

// reach makes the present load one that has the position at.
func (s *Set) reach(shuffle uint64, at, end int, inTurn bool) {
	switch {
	case s.present.has(shuffle, at):
	case s.ahead.has(shuffle, at):
		s.present, s.ahead = s.ahead, nil
	case inTurn:
		s.present, s.ahead = s.entry.loadWindow(shuffle, at), nil
	default:
		s.present, s.ahead = s.entry.loadRows(shuffle, at, end), nil
	}
}

// decode fills in the positions from up to to, of a batch that starts at first.
func (s *Set) decode(fields []dataset.Matrix, first, from, to int) error {
	if err := s.present.wait(); err != nil {
		return err
	}
	const grain = 32
	var damaged atomic.Bool
	kernel.Parallel(to-from, grain, func(start, end int) {
		for position := from + start; position < from+end; position++ {
			record := s.present.record(position)
			for k, m := range fields {
				var row []float32
				if position-first < m.Rows {
					row = m.Row(position - first)
				}
				if record = readField(record, s.entry.Widths[k], row); record == nil {
					damaged.Store(true)
				}
			}
		}
	})
	if damaged.Load() {
		return s.entry.damaged()
	}
	return nil
}
