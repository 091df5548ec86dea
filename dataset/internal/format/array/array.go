// Package array turns the arrays of npy, IDX, MATLAB and Matrix Market files
// into tables, with one row for each example.
package array

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
)

// Array describes values that have not been read yet. It has one of Open,
// Entries, Words and Refusal.
type Array struct {
	Name        string
	Shape       []int
	Element     Element
	ColumnMajor bool

	// Open returns the values' bytes and nothing after them. An
	// *io.SectionReader lets every order be read in constant memory.
	Open func() (io.Reader, error)
	// Entries returns the values of a sparse matrix.
	Entries func() ([]Entry, error)
	// Words returns the elements of a vector of texts.
	Words func() ([]string, error)
	// Refusal says why the array cannot be read.
	Refusal error
}

// Count returns the number of values, or why the array cannot be read.
func (a Array) Count() (int, error) {
	switch {
	case a.Refusal != nil:
		return 0, a.Refusal
	case len(a.Shape) == 0:
		return 0, errors.New("holds a single value; expected an array with a row for each example")
	case len(a.Shape) > format.MaxDimensions:
		return 0, fmt.Errorf("the array has %d dimensions, past the limit of %d", len(a.Shape), format.MaxDimensions)
	case slices.Min(a.Shape) < 1:
		return 0, fmt.Errorf("the array has the shape %s, so it is empty", a.shape())
	}
	count := 1
	for _, size := range a.Shape {
		if size > format.MaxValues/count {
			return 0, fmt.Errorf("the array has the shape %s, past the limit of %d values", a.shape(), format.MaxValues)
		}
		count *= size
	}
	return count, nil
}

func (a Array) shape() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape), "[]"), " ", "x")
}

// layout is how an array is cut into examples.
type layout struct {
	rows, width int
	// example is the shape of one row.
	example    []int
	transposed bool
}

func (a Array) cut(count int, transposed bool) layout {
	last := len(a.Shape) - 1
	switch {
	case transposed && last == 0:
		return layout{1, count, a.Shape, true}
	case transposed:
		return layout{a.Shape[last], count / a.Shape[last], a.Shape[:last], true}
	}
	return layout{a.Shape[0], count / a.Shape[0], a.Shape[1:], false}
}

// layout follows the options, or else the training file where only one way fits it.
func (a Array) layout(request *format.Request) (layout, error) {
	count, err := a.Count()
	if err != nil {
		return layout{}, err
	}
	l := a.cut(count, request.Transpose)
	if expected := request.Expect.BlockWidth; l.width != expected && !request.Transpose {
		if count == expected && a.Entries == nil {
			l = layout{1, count, a.Shape, a.ColumnMajor}
		} else if other := a.cut(count, true); other.width == expected {
			l = other
			request.Note("took the examples of this %s array along its last axis, where they fit the model", a.shape())
		}
	}
	return l, format.CheckBlockWidth(l.width)
}

// Open reads one array as a block.
func Open(request *format.Request, a Array) (format.Source, error) {
	if a.isText() {
		return OpenColumns(request, a)
	}
	l, err := a.layout(request)
	if err != nil {
		return nil, err
	}
	var read func(rows int) (dataset.Rows, error)
	if a.Entries != nil {
		read, err = openSparse(a, l)
	} else {
		var d *dense
		d, err = openDense(request.Context, a, l)
		read = d.next
	}
	if err != nil {
		return nil, err
	}
	var image *dataset.Block
	return func(rows int) (*dataset.Table, error) {
		values, err := read(rows)
		if err != nil {
			return nil, err
		}
		if image == nil {
			image = imageShape(request, l, values)
			image.Sideways = a.ColumnMajor && len(l.example) == 1 && image.Height == image.Width && image.Channels == 1
		}
		block := *image
		block.Values = values
		return &dataset.Table{Block: &block}, nil
	}, nil
}

func (a Array) isText() bool { return a.Words != nil || a.Element.isText() }
