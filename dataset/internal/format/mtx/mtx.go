// Package mtx reads the Matrix Market exchange format.
package mtx

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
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
	what, count := "the numbers of rows and columns", 2
	if sparse {
		what, count = "the numbers of rows, columns and entries", 3
	}
	sizes, err := p.numbers(count, count, what)
	rows, columns := int(sizes[0]), int(sizes[1])
	if err != nil || p.mirror != 0 && rows != columns {
		return nil, cmp.Or(err, p.expected("a square, since the matrix is symmetric"))
	}
	a := array.Array{Shape: []int{rows, columns}}
	if sparse {
		a.Entries = func() ([]array.Entry, error) { return p.entries(rows, columns, int(sizes[2]), pattern) }
	} else {
		a.Element, a.ColumnMajor = array.Element{Kind: 'f', Size: 8}, true
		a.Open = func() (io.Reader, error) { return p.values(rows, columns) }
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

// numbers reads a line of so many numbers, of which the first few are whole and not negative.
func (p *parser) numbers(count, whole int, what string) (values [3]float64, _ error) {
	if err := p.advance(false); err != nil {
		return values, format.CutShort(err)
	}
	for i, field := range p.fields {
		x, ok := number.Strict(field)
		if !ok || len(p.fields) != count || i < whole && (!number.Digits(strings.TrimPrefix(field, "+")) || x > format.MaxValues) {
			return values, p.expected(what)
		}
		values[i] = x
	}
	return values, nil
}

func (p *parser) entries(rows, columns, count int, pattern bool) (entries []array.Entry, _ error) {
	what, fields := fmt.Sprintf("a row from 1 to %d, a column from 1 to %d and, unless the matrix is a pattern, a number", rows, columns), 3
	if pattern {
		fields = 2
	}
	for range count {
		line, err := p.numbers(fields, 2, what)
		row, column, value := int(line[0]), int(line[1]), line[2]
		if err != nil || min(row, column) < 1 || row > rows || column > columns {
			return nil, cmp.Or(err, p.expected(what))
		} else if pattern {
			value = 1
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
			line, err := p.numbers(1, 0, "one number")
			if value = line[0]; err != nil {
				return nil, err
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
