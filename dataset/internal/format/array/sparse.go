package array

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
)

// Entry is one value of a sparse matrix. Rows and columns count from 0, and
// entries in the same place add up.
type Entry struct {
	Row, Column int
	Value       float64
}

// Expand returns the entries of a compressed sparse column matrix, or of the
// transpose of a compressed sparse row matrix.
func Expand(starts, indices, values []float64) ([]Entry, error) {
	var entries []Entry
	for j := 1; j < len(starts); j++ {
		if starts[j-1] != float64(len(entries)) || starts[j] > float64(min(len(indices), len(values))) {
			return nil, errors.New("the sparse matrix is damaged: its offsets do not fit its values")
		}
		for k := len(entries); k < int(starts[j]); k++ {
			entries = append(entries, Entry{int(indices[k]), j - 1, values[k]})
		}
	}
	return entries, nil
}

func openSparse(a Array, l layout) (func(rows int) (dataset.Rows, error), error) {
	if len(a.Shape) != 2 {
		return nil, fmt.Errorf("the sparse array has the shape %s; expected a matrix", a.shape())
	}
	entries, err := a.Entries()
	if err != nil {
		return nil, err
	}
	if l.rows > len(entries)+format.MaxEmptyRows {
		return nil, fmt.Errorf("the sparse matrix has %d rows for %d values, past the limit of %d empty rows", l.rows, len(entries), format.MaxEmptyRows)
	}
	for k, e := range entries {
		if e.Row < 0 || e.Row >= a.Shape[0] || e.Column < 0 || e.Column >= a.Shape[1] {
			return nil, fmt.Errorf("a value stands in row %d, column %d, outside the %s matrix", e.Row+1, e.Column+1, a.shape())
		}
		if l.transposed {
			entries[k].Row, entries[k].Column = e.Column, e.Row
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(a.Row-b.Row, a.Column-b.Column) })
	row := 0
	return func(rows int) (dataset.Rows, error) {
		if row == l.rows {
			return nil, io.EOF
		}
		s := dataset.Sparse{Cols: l.width, Start: []int{0}}
		for end := row + min(rows, l.rows-row); row < end; row++ {
			for len(entries) > 0 && entries[0].Row == row {
				column, sum := entries[0].Column, 0.0
				for ; len(entries) > 0 && entries[0].Row == row && entries[0].Column == column; entries = entries[1:] {
					sum += entries[0].Value
				}
				if math.Abs(sum) > math.MaxFloat32 {
					return nil, format.BeyondRange(row, column, sum)
				}
				if sum != 0 {
					s.Columns, s.Values = append(s.Columns, int32(column)), append(s.Values, float32(sum))
				}
			}
			s.Start = append(s.Start, len(s.Values))
		}
		return s, nil
	}, nil
}

// Numbers returns all the values of a dense array in the order of storage.
func (a Array) Numbers() ([]float64, error) {
	if a.Open == nil || a.isText() {
		return nil, fmt.Errorf("expected an array of numbers named %q", a.Name)
	}
	stream, err := a.Open()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(stream)
	return a.Element.Values(content), format.CutShort(err)
}

// Values returns the numbers in some bytes.
func (e Element) Values(content []byte) []float64 {
	values := make([]float64, len(content)/e.Size)
	for i := range values {
		values[i] = e.Value(content[i*e.Size:])
	}
	return values
}
