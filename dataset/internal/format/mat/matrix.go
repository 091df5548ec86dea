package mat

import (
	"cmp"
	"fmt"
	"io"
	"slices"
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
	*parser
	class, flags int
	shape        []int
	name         string
	// end is where the element after it starts.
	end int64
}

// matrix moves into the next element.
func (p *parser) matrix() matrix {
	kind, size := p.element()
	if kind != typeMatrix {
		p.damaged("found an element of type %d in the place of a variable", kind)
	}
	m := matrix{parser: p, end: p.next}
	if p.next = p.stream.N; size == 0 {
		return m
	}
	flags := p.numbers(2)
	if len(flags) != 2 {
		p.damaged("a variable has no class")
		return m
	}
	if m.flags, m.class = int(flags[0]), int(flags[0])&0xff; m.class != classOpaque {
		for _, size := range p.numbers(maxShape) {
			m.shape = append(m.shape, int(size))
		}
	}
	m.name = textOf(p.characters(maxNameBytes))
	return m
}

// values returns the bytes of a numeric array.
func (m matrix) values() (io.Reader, error) {
	_, size := m.element()
	return io.MultiReader(io.LimitReader(&m.stream, size), finisher{m.parser}), m.err
}

// finisher is an empty stream that finishes a variable.
type finisher struct{ *parser }

func (f finisher) Read([]byte) (int, error) { return 0, cmp.Or(f.finish(), io.EOF) }

func (m matrix) entries() ([]array.Entry, error) {
	rows, starts := m.numbers(format.MaxValues), m.numbers(format.MaxValues)
	// MATLAB stores logical values as bytes, but may tag them as doubles.
	values := slices.Repeat([]float64{1}, len(rows))
	if m.flags&flagLogical == 0 {
		values = m.numbers(format.MaxValues)
	}
	entries, err := array.Expand(starts, rows, values)
	return entries, cmp.Or(m.finish(), err)
}

// rowsOfText returns the rows of a character matrix.
func (m matrix) rowsOfText() ([]string, error) {
	units, count := m.characters(format.MaxLineBytes), m.shape[0]
	if len(units) != count*m.shape[1] { // SciPy counts code points, and MATLAB units of UTF-16
		wide := utf16.Encode(units)
		units = units[:0]
		for _, unit := range wide {
			units = append(units, rune(unit))
		}
	}
	if count < 1 || len(units) < count || len(units)%count != 0 {
		m.damaged("%d characters do not make %d rows", len(units), count)
		return nil, m.err
	}
	words, row := make([]string, count), make([]rune, len(units)/count)
	for i := range words {
		for j := range row {
			row[j] = units[j*count+i]
		}
		words[i] = strings.TrimRight(textOf(row), " ")
	}
	return words, m.finish()
}

// cellsOfText returns the texts of a cell array.
func (m matrix) cellsOfText() (words []string, _ error) {
	count, err := array.Array{Shape: m.shape}.Count()
	for len(words) < count && m.err == nil {
		cell, text := m.matrix(), ""
		if _, empty := (array.Array{Shape: cell.shape}).Count(); empty == nil {
			if cell.class != classChar || cell.shape[0] != 1 {
				return nil, fmt.Errorf("cell %d of %s is not a line of text, as the first is", len(words)+1, m.name)
			}
			text = textOf(m.characters(format.MaxLineBytes))
		}
		words, m.next = append(words, text), cell.end
	}
	return words, cmp.Or(err, m.finish())
}
