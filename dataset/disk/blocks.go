package disk

import (
	"fmt"
	"maps"
	"slices"

	"github.com/strata/strata/dataset"
)

// A set's pieces are blocks of equally many rows, but for the last. A block is
// the offsets of its records and of their end, and then the records.
//
// These sizes fix the order of training, so they never depend on the machine.
const (
	blockBytes    = 128 << 10
	mostBlockRows = 4096
	windowBlocks  = 256
)

// blockWriter cuts rows into blocks. The first block settles how many rows one has.
type blockWriter struct {
	*entryWriter
	records, block []byte
	ends           []int
	row            []float32
}

func (w *blockWriter) add(part dataset.Set) error {
	widths, rows := part.Widths(), part.Len()
	if w.Fields == nil {
		w.Fields = slices.Sorted(maps.Keys(part))
		for _, name := range w.Fields {
			w.Widths = append(w.Widths, widths[name])
			w.row = make([]float32, max(len(w.row), widths[name]))
		}
	}
	if !maps.Equal(widths, w.widths()) {
		return fmt.Errorf("some rows have the fields %v, but the first had %v", widths, w.widths())
	}
	var fields []dataset.Rows
	for _, name := range w.Fields {
		// Reading no rows checks the field against the others.
		if err := part.Read(dataset.Batch{name: {Cols: widths[name]}}, 0, 0); err != nil {
			return err
		}
		fields = append(fields, part[name])
	}
	for i := range rows {
		for k, field := range fields {
			w.records = appendField(w.records, field, i, w.row[:w.Widths[k]])
		}
		w.ends = append(w.ends, len(w.records))
		if len(w.ends) == w.BlockRows || w.BlockRows == 0 && (len(w.records) >= blockBytes || len(w.ends) == mostBlockRows) {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *blockWriter) flush() error {
	if len(w.ends) == 0 {
		return nil
	}
	w.Rows, w.BlockRows = w.Rows+len(w.ends), max(w.BlockRows, len(w.ends))
	start := wordBytes * (len(w.ends) + 1)
	w.block = native.AppendUint32(w.block[:0], uint32(start))
	for _, end := range w.ends {
		w.block = native.AppendUint32(w.block, uint32(start+end))
	}
	w.block = append(w.block, w.records...)
	w.records, w.ends = w.records[:0], w.ends[:0]
	return w.piece(w.block)
}

func (x *index) widths() map[string]int {
	widths := make(map[string]int, len(x.Fields))
	for k, name := range x.Fields {
		widths[name] = x.Widths[k]
	}
	return widths
}

// span returns where a record lies in its block, from the block's offsets at that row.
func span(offsets []byte) (start, end int64) {
	return int64(native.Uint32(offsets)), int64(native.Uint32(offsets[wordBytes:]))
}

// record reads one row without the rest of its block.
func (e *entry) record(block, row int) ([]byte, error) {
	base := e.Starts[block]
	offsets, err := e.read(base+int64(row)*wordBytes, base+int64(row+2)*wordBytes)
	if err != nil {
		return nil, err
	}
	start, end := span(offsets)
	if start > end || base+end > e.Starts[block+1] {
		return nil, e.damaged()
	}
	return e.read(base+start, base+end)
}
