// Package mtx reads the Matrix Market exchange format.
package mtx

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/array"
	"github.com/strata/strata/dataset/internal/number"
	"github.com/strata/strata/dataset/internal/wording"
)

// banner follows one or two percent signs.
const banner = "matrixmarket"

// mirrors holds the factor from a value to its image across the diagonal.
var mirrors = map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}

// Matches reports whether the lines begin with the format's banner.
func Matches(sample []format.Line) bool {
	for _, line := range sample {
		if text := strings.TrimSpace(line.Text); text != "" {
			return strings.HasPrefix(strings.ToLower(text), "%%"+banner) || strings.HasPrefix(strings.ToLower(text), "%"+banner)
		}
	}
	return false
}

type parser struct {
	request *format.Request
	lines   *format.Lines
	line    format.Line
	fields  []string
	mirror  float64
}

// Open reads a whole matrix: its entries may come in any order.
func Open(request *format.Request, lines *format.Lines) (format.Source, error) {
	p := &parser{request: request, lines: lines}
	if err := p.advance(true); err != nil {
		return nil, format.CutShort(err)
	}
	kind := strings.Fields(strings.ToLower(p.line.Text))
	if len(kind) != 5 || strings.TrimLeft(kind[0], "%") != banner || kind[1] != "matrix" {
		return nil, p.expected("a banner such as %%MatrixMarket matrix coordinate real general")
	}
	sparse, pattern, known := kind[2] == "coordinate", kind[3] == "pattern", false
	p.mirror, known = mirrors[kind[4]]
	if !known || !sparse && (kind[2] != "array" || pattern) || !slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, kind[3]) {
		return nil, p.expected("a coordinate or array matrix of real, integer or pattern values")
	}
	sizes, err := p.sizes(sparse)
	if err != nil {
		return nil, err
	}
	a := array.Array{Shape: sizes[:2]}
	if sparse {
		a.Entries = func() ([]array.Entry, error) { return p.entries(sizes, pattern) }
	} else {
		a.Element, a.ColumnMajor = array.Element{Kind: 'f', Size: 8}, true
		a.Open = func() (io.Reader, error) { return p.values(sizes[0], sizes[1]) }
	}
	return array.Open(request, a)
}

// advance moves to the next line that is not blank, nor a comment unless asked.
func (p *parser) advance(comments bool) (err error) {
	for {
		if p.line, err = p.lines.Next(); err != nil {
			return err
		}
		p.fields = slices.AppendSeq(p.fields[:0], strings.FieldsSeq(p.line.Text))
		if len(p.fields) > 0 && (comments || p.fields[0][0] != '%') {
			return nil
		}
	}
}

func (p *parser) expected(what string) error {
	return p.request.ErrorAt(p.line.Number, "found %s; expected %s", wording.Excerpt(p.line.Text), what)
}

func (p *parser) sizes(sparse bool) ([]int, error) {
	if err := p.advance(false); err != nil {
		return nil, format.CutShort(err)
	}
	what, count := "the numbers of rows and columns", 2
	if sparse {
		what, count = "the numbers of rows, columns and entries", 3
	}
	sizes := make([]int, len(p.fields))
	for i, field := range p.fields {
		size, err := strconv.Atoi(field)
		if err != nil || size < 0 || len(sizes) != count {
			return nil, p.expected(what)
		}
		sizes[i] = size
	}
	if p.mirror != 0 && sizes[0] != sizes[1] {
		return nil, p.expected("a square, since the matrix is symmetric")
	}
	return sizes, nil
}

func (p *parser) entries(sizes []int, pattern bool) ([]array.Entry, error) {
	var entries []array.Entry
	for range sizes[2] {
		if err := p.advance(false); err != nil {
			return nil, format.CutShort(err)
		}
		if pattern {
			p.fields = append(p.fields, "1")
		}
		if len(p.fields) != 3 {
			return nil, p.expected("a row, a column and, unless the matrix is a pattern, a value")
		}
		row, rowErr := strconv.Atoi(p.fields[0])
		column, columnErr := strconv.Atoi(p.fields[1])
		value, ok := number.Strict(p.fields[2])
		if rowErr != nil || columnErr != nil || !ok || min(row, column) < 1 || row > sizes[0] || column > sizes[1] {
			return nil, p.expected("a row from 1 to " + strconv.Itoa(sizes[0]) + ", a column from 1 to " + strconv.Itoa(sizes[1]) + " and a number")
		}
		entries = append(entries, array.Entry{Row: row - 1, Column: column - 1, Value: value})
		if p.mirror != 0 && row != column {
			entries = append(entries, array.Entry{Row: column - 1, Column: row - 1, Value: p.mirror * value})
		}
	}
	return entries, p.end()
}

// values returns a dense matrix column by column. Of a symmetric one, the file
// has only the lower triangle.
func (p *parser) values(rows, columns int) (io.Reader, error) {
	var content []byte
	for k := range rows * columns {
		var value float64
		switch row, column := k%rows, k/rows; {
		case p.mirror != 0 && row < column:
			value = p.mirror * math.Float64frombits(binary.LittleEndian.Uint64(content[8*(row*rows+column):]))
		case p.mirror < 0 && row == column:
		default:
			if err := p.advance(false); err != nil {
				return nil, format.CutShort(err)
			}
			var ok bool
			if value, ok = number.Strict(p.fields[0]); !ok || len(p.fields) > 1 {
				return nil, p.expected("one number")
			}
		}
		content = binary.LittleEndian.AppendUint64(content, math.Float64bits(value))
	}
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), p.end()
}

func (p *parser) end() error {
	err := p.advance(false)
	if err == nil {
		return p.expected("the end of the file, after all the values that its header promises")
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
