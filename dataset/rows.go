// Package dataset turns rows of numbers into batches for training.
//
// A [Set] names the [Rows] that belong together (inputs, targets, weights) and
// serves them as a [Source] of batches. A [Table] is columns of numbers and text
// before any preprocessing, from a file or from [FromText] or [FromNumbers].
//
// Package files reads and writes tables, prep turns them into rows, disk keeps
// those that do not fit in memory, and known supplies the papers' data sets.
package dataset

import (
	"cmp"
	"fmt"

	"github.com/strata/strata/internal/kernel"
)

// Matrix is a dense float32 matrix with the fields Rows, Cols and Data. Its rows
// follow each other in Data. Besides the methods of [Rows] it has these, whose
// results share its storage:
//
//	Row(i int) []float32
//	Slice(first, end int) Matrix // the rows from first up to end
type Matrix = kernel.Matrix

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return kernel.NewMatrix(rows, cols) }

// Rows is a table of numbers that can be read in any order, by many goroutines
// at once. [Matrix], [Bytes] and [Sparse] store one.
type Rows interface {
	Dims() (rows, cols int)
	// ReadRow fills dst, which has one element for each column, with row i.
	ReadRow(i int, dst []float32)
}

// Dense returns the rows as a matrix, copying them unless they already are one.
func Dense(r Rows) Matrix {
	if m, ok := r.(Matrix); ok {
		return m
	}
	m := NewMatrix(r.Dims())
	for i := range m.Rows {
		r.ReadRow(i, m.Row(i))
	}
	return m
}

// Bytes stores one byte a value, as images do. A byte b reads as b / Divisor,
// or as b where Divisor is zero.
type Bytes struct {
	Rows, Cols int
	Data       []uint8
	Divisor    float32
}

// Dims returns the numbers of rows and columns.
func (b Bytes) Dims() (rows, cols int) { return b.Rows, b.Cols }

// ReadRow fills dst with row i.
func (b Bytes) ReadRow(i int, dst []float32) { kernel.FromBytes(dst, b.row(i), cmp.Or(b.Divisor, 1)) }

func (b Bytes) row(i int) []uint8 { return b.Data[i*b.Cols : (i+1)*b.Cols] }

// Sparse stores only the values that are not zero. Those of row i, and their
// columns, stand from Start[i] up to Start[i+1].
type Sparse struct {
	Cols    int
	Start   []int
	Columns []int32
	Values  []float32
}

// Dims returns the numbers of rows and columns.
func (s Sparse) Dims() (rows, cols int) { return max(len(s.Start)-1, 0), s.Cols }

// ReadRow fills dst with row i.
func (s Sparse) ReadRow(i int, dst []float32) {
	clear(dst)
	for k := s.Start[i]; k < s.Start[i+1]; k++ {
		dst[s.Columns[k]] = s.Values[k]
	}
}

func (s Sparse) row(i int) (values []float32, columns []int32) {
	return s.Values[s.Start[i]:s.Start[i+1]], s.Columns[s.Start[i]:s.Start[i+1]]
}

// OneHot returns rows that are 1 in the column of their label and 0 elsewhere.
// Labels count from 0.
func OneHot(labels []int, classes int) (Rows, error) {
	s := Sparse{Cols: classes, Start: make([]int, 1, len(labels)+1)}
	for i, label := range labels {
		if label < 0 || label >= classes {
			return nil, fmt.Errorf("row %d has the label %d, but %d classes are numbered 0 to %d", i+1, label, classes, classes-1)
		}
		s.Start = append(s.Start, i+1)
		s.Columns = append(s.Columns, int32(label))
		s.Values = append(s.Values, 1)
	}
	return s, nil
}
