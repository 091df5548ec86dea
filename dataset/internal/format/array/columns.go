package array

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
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
	add, err := a.openCells(l)
	if err != nil {
		return nil, err
	}
	columns, row := make([]cells.Column, l.width), 0
	return func(rows int) (*dataset.Table, error) {
		for end := row + min(rows, l.rows-row); row < end; row++ {
			for j := range columns {
				if err := add(&columns[j], row, j); err != nil {
					return nil, err
				}
			}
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
	}, nil
}

// openCells returns a function that must be called row by row.
func (a Array) openCells(l layout) (func(to *cells.Column, row, column int) error, error) {
	if a.Words != nil {
		words, err := a.Words()
		if err == nil && (len(words) != l.rows || l.width != 1) {
			err = fmt.Errorf("%s holds text in the shape %s; expected a vector", a.Name, a.shape())
		}
		return func(to *cells.Column, row, _ int) error { to.AddText(words[row]); return nil }, err
	}
	stream, err := a.Open()
	if err != nil {
		return nil, err
	}
	size := a.Element.Size
	if l.width > 1 && a.ColumnMajor != l.transposed {
		content, err := io.ReadAll(stream)
		if err == nil && len(content)/size != l.rows*l.width {
			err = io.ErrUnexpectedEOF
		}
		return func(to *cells.Column, row, column int) error {
			a.Element.addTo(to, content[(column*l.rows+row)*size:])
			return nil
		}, format.CutShort(err)
	}
	buffered, value := bufio.NewReader(stream), make([]byte, size)
	return func(to *cells.Column, row, column int) error {
		if _, err := io.ReadFull(buffered, value); err != nil {
			return format.CutShort(err)
		}
		a.Element.addTo(to, value)
		if row == l.rows-1 && column == l.width-1 {
			return checkEnd(buffered)
		}
		return nil
	}, nil
}
