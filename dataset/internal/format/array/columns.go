package array

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
)

// length returns the number of elements of a vector, and 0 for any other array.
func (a Array) length() int {
	if count, err := a.Count(); err == nil && a.Entries == nil && count == slices.Max(a.Shape) {
		return count
	}
	return 0
}

// OpenColumns reads a vector as a column, or a matrix as the columns name_1,
// name_2 and so on.
func OpenColumns(request *format.Request, a Array) (format.Source, error) {
	count, err := a.Count()
	if err != nil {
		return nil, err
	}
	l := layout{rows: count, width: 1}
	if a.length() == 0 {
		l = a.cut(count, request.Transpose)
	}
	if a.Entries != nil || l.width > format.MaxColumns || l.width > 1 && len(a.Shape) > 2 {
		return nil, fmt.Errorf("%s, of the shape %s, cannot be read as columns; expected a dense vector, or a matrix of at most %d columns", a.Name, a.shape(), format.MaxColumns)
	}
	columns, left := make([]cells.Column, l.width), l.rows
	add, err := a.openCells(request.Context, l, columns)
	return func(rows int) (*dataset.Table, error) {
		for rows = min(rows, left); rows > 0; {
			piece := min(rows, pieceBytes/l.width)
			if err := add(piece); err != nil {
				return nil, err
			}
			rows, left = rows-piece, left-piece
		}
		t := &dataset.Table{NoHeader: a.Name == ""}
		for j := range columns {
			name := cmp.Or(a.Name, strconv.Itoa(j+1))
			if a.Name != "" && l.width > 1 {
				name += "_" + strconv.Itoa(j+1)
			}
			t.Columns = append(t.Columns, columns[j].Take(name))
		}
		return t, nil
	}, err
}

// openCells returns a function that adds the next rows to the columns.
func (a Array) openCells(ctx context.Context, l layout, columns []cells.Column) (func(rows int) error, error) {
	if a.Words != nil {
		words, err := a.Words()
		if err == nil && (len(words) != l.rows || l.width != 1) {
			err = fmt.Errorf("%s holds text in the shape %s; expected a vector", a.Name, a.shape())
		}
		return func(rows int) error {
			for _, word := range words[:rows] {
				columns[0].AddText(word)
			}
			words = words[rows:]
			return nil
		}, err
	}
	d, err := openDense(ctx, a, l)
	return func(rows int) error {
		values, err := readRun(d, rows, func(dst [][]byte, src []byte) int {
			return copy(dst, slices.Collect(slices.Chunk(bytes.Clone(src), a.Element.Size)))
		})
		for k, value := range values {
			a.Element.addTo(&columns[k%l.width], value)
		}
		return err
	}, err
}
