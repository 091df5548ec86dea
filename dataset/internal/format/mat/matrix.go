package mat

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/array"
)

// The classes of arrays.
const (
	classCell   = 1
	classChar   = 4
	classSparse = 5
	classDouble = 6
	classUint64 = 15
	classOpaque = 17
)

const (
	flagLogical = 0x200
	flagComplex = 0x800

	maxNameBytes = 4096
	maxShape     = 64
)

// matrix is an array whose flags, shape and name have been read.
type matrix struct {
	*elements
	class            int
	complex, logical bool
	shape            []int
	name             string
	// whole is what must be read to its end once the values are.
	whole io.Reader
}

func readMatrix(outer *elements) (*matrix, error) {
	e, err := outer.inside()
	if err != nil {
		return nil, err
	}
	m := &matrix{elements: e, whole: outer.data}
	if outer.data.N == 0 {
		return m, nil
	}
	flags, err := e.numbers(2)
	if err != nil {
		return nil, err
	}
	if len(flags) != 2 {
		return nil, fmt.Errorf("%w: a variable has no class", errDamaged)
	}
	bits := int(flags[0])
	m.class, m.complex, m.logical = bits&0xff, bits&flagComplex != 0, bits&flagLogical != 0
	if m.class != classOpaque {
		sizes, err := e.numbers(maxShape)
		if err != nil {
			return nil, err
		}
		for _, size := range sizes {
			m.shape = append(m.shape, int(size))
		}
	}
	name, err := e.characters(maxNameBytes)
	m.name = textOf(name)
	return m, err
}

// values returns the bytes of a numeric array.
func (m *matrix) values() (io.Reader, error) {
	if err := m.next(); err != nil {
		return nil, err
	}
	return io.MultiReader(m.data, finisher{m.whole}), nil
}

// finisher is an empty stream that finishes another.
type finisher struct{ stream io.Reader }

func (f finisher) Read([]byte) (int, error) {
	if err := finish(f.stream); err != nil {
		return 0, err
	}
	return 0, io.EOF
}

func (m *matrix) entries() ([]array.Entry, error) {
	rows, err := m.numbers(format.MaxValues)
	if err != nil {
		return nil, err
	}
	starts, err := m.numbers(format.MaxValues)
	if err != nil {
		return nil, err
	}
	var values []float64
	if m.logical {
		// MATLAB stores these as bytes, but may tag them as doubles.
		for range rows {
			values = append(values, 1)
		}
	} else if values, err = m.numbers(format.MaxValues); err != nil {
		return nil, err
	}
	entries, err := array.Expand(starts, rows, values)
	return entries, errors.Join(err, finish(m.whole))
}

// rowsOfText returns the rows of a character matrix.
func (m *matrix) rowsOfText() ([]string, error) {
	units, err := m.characters(format.MaxLineBytes)
	if err != nil {
		return nil, err
	}
	count := m.shape[0]
	if len(units) != count*m.shape[1] { // SciPy counts code points, and MATLAB units of UTF-16
		wide := utf16.Encode(units)
		units = units[:0]
		for _, unit := range wide {
			units = append(units, rune(unit))
		}
	}
	if count < 1 || len(units) < count || len(units)%count != 0 {
		return nil, fmt.Errorf("%w: %d characters do not make %d rows", errDamaged, len(units), count)
	}
	words, row := make([]string, count), make([]rune, len(units)/count)
	for i := range words {
		for j := range row {
			row[j] = units[j*count+i]
		}
		words[i] = strings.TrimRight(textOf(row), " ")
	}
	return words, finish(m.whole)
}

// holdsText reports whether the first cell of a cell array is text.
func (m *matrix) holdsText() bool {
	cell, err := readMatrix(m.elements)
	return err == nil && cell.class == classChar
}

// cellsOfText returns the texts of a cell array.
func (m *matrix) cellsOfText() ([]string, error) {
	count, err := array.Array{Shape: m.shape}.Count()
	if err != nil {
		return nil, err
	}
	var words []string
	for range count {
		cell, err := readMatrix(m.elements)
		if err != nil {
			return nil, err
		}
		var units []rune
		if _, empty := (array.Array{Shape: cell.shape}).Count(); empty == nil {
			if cell.class != classChar || cell.shape[0] != 1 {
				return nil, fmt.Errorf("cell %d of %s is not a line of text, as the first is", len(words)+1, m.name)
			}
			if units, err = cell.characters(format.MaxLineBytes); err != nil {
				return nil, err
			}
		}
		words = append(words, textOf(units))
	}
	return words, finish(m.whole)
}
