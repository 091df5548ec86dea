// Package cells turns rows of text cells into tables. It finds the header and
// the decimal mark, and leaves out titles, blank rows and totals.
package cells

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/naming"
	"github.com/strata/strata/dataset/internal/number"
	"github.com/strata/strata/dataset/internal/wording"
)

// Row is the cleaned cells of one row, and the line where it starts.
type Row struct {
	Line  int
	Cells []string
	// empties counts the rows of delimiters alone just above it, and blanks the blank lines.
	empties, blanks int
	// written holds the cells as they stood, where the user's missing cells have become NA.
	written []string
}

func (r Row) at(j int) string {
	if j < len(r.Cells) {
		return r.Cells[j]
	}
	return ""
}

// keep copies the cells out of the origin's slice, and returns their size.
func (r *Row) keep() (size int) {
	r.Cells = slices.Clone(r.Cells)
	for _, cell := range r.Cells {
		size += len(cell)
	}
	return size
}

// used returns the number of cells up to the last that is not empty.
func (r Row) used() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1] == "" {
		n--
	}
	return n
}

// Blank reports whether every cell is empty.
func (r Row) Blank() bool { return r.used() == 0 }

func (r Row) nonEmpty() []string {
	return slices.DeleteFunc(slices.Clone(r.Cells), func(cell string) bool { return cell == "" })
}

// Filled returns the number of cells that are not empty.
func (r Row) Filled() int { return len(r.nonEmpty()) }

func (r Row) distinct() int {
	return len(slices.Compact(slices.Sorted(slices.Values(r.nonEmpty()))))
}

func (r Row) first() string { return cmp.Or(r.Cells...) }

// Origin supplies rows.
type Origin struct {
	// Next returns the next row, or io.EOF. It may use the cells' slice again.
	Next func() (Row, error)
	// Waits, if set, reports whether Next would wait for a pipe's writer.
	Waits     func() bool
	Delimiter byte
	// Sheet says that a row may stop at its last value, and that numbers have a
	// decimal point unless they were typed as text.
	Sheet bool
	// Typed reports whether a sheet's cell was typed as text. It may be slow.
	Typed func(line, column int) bool
}

const (
	sampleRows  = 1000
	sampleCells = 200_000
	sampleBytes = 16 << 20

	// In a table wider than wideTable, text would take several times the memory
	// of the numbers. Only the outer columns, where labels and identifiers
	// stand, keep the spelling of decimals.
	wideTable    = 256
	outerColumns = 8
)

var totalPattern = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|summe|gesamt|totale|totaal)\s*:?$`)

type reader struct {
	format.Queue[Row]
	request *format.Request
	origin  Origin
	// header is nil where the file has none.
	header, names []string
	columns       []Column

	decimalComma, markSettled bool
	// turned says that the rows were columns, and so have no lines.
	turned bool
	// empties counts the rows of delimiters since the last row that was read.
	empties int
	// lastLine is that of the table's last row, or its header, or -1 below a title.
	lastLine int
	// The row that is held comes after those that are owed, which are empty.
	held           Row
	heldErr        error
	owed           int
	holding, noted bool
}

// Open reads the first rows to learn the table's layout.
func Open(request *format.Request, origin Origin) (format.Source, error) {
	origin, turned, err := arrange(request, origin)
	if err != nil {
		return nil, err
	}
	r := &reader{request: request, origin: origin, turned: turned, decimalComma: request.Decimal == "comma", markSettled: request.Decimal != ""}
	r.Read, r.Paused = r.read, origin.Waits
	if err := r.sample(); err != nil {
		return nil, err
	}
	if len(r.Ahead) == 0 {
		return nil, format.ErrNoRows
	}
	l := newLayout(request, origin, r.Ahead)
	header, first, err := l.find()
	if err != nil {
		return nil, err
	}
	if first > 0 && header == nil {
		r.lastLine = -1
	} else if first > 0 {
		r.lastLine = r.Ahead[first-1].Line
	}
	if r.Ahead = r.Ahead[first:]; len(r.Ahead) == 0 {
		return nil, request.Errorf("%w below its header; if %s is data, use -set data.header=false", format.ErrNoRows, wording.Excerpt(l.rows[first-1].first()))
	}
	r.header, r.names = header, header
	if header == nil {
		r.names = make([]string, l.width)
	}
	r.names = naming.Unique(r.names)
	r.columns = NewColumns(request, l.width)
	for j := outerColumns; l.width > wideTable && !request.Verbatim && j < l.width-outerColumns; j++ {
		r.columns[j].measurement = true
	}
	if !r.markSettled {
		err = r.findDecimalMark(r.Ahead)
	}
	return r.next, err
}

// sample reads ahead.
func (r *reader) sample() error {
	count, size := 0, 0
	_, err := r.Peek(func(n int, row *Row) bool {
		count, size = count+len(row.Cells), size+row.keep()
		return n < sampleRows && (count < sampleCells && size < sampleBytes || n < 4)
	})
	return err
}

// read returns the origin's next row that is not blank.
func (r *reader) read() (Row, error) {
	for blanks := 0; ; {
		row, err := r.origin.Next()
		switch {
		case err != nil:
			return Row{empties: r.empties}, err
		case row.Blank() && len(row.Cells) > 1:
			r.empties++
			continue
		case row.Blank():
			blanks++
			continue
		}
		row.empties, row.blanks, r.empties = r.empties, blanks, 0
		for _, missing := range r.request.MissingCells {
			for j, cell := range row.Cells {
				if cell != missing || number.Digits(strings.TrimPrefix(cell, "-")) { // which may also be a column's name
					continue
				}
				if row.written == nil {
					row.written = slices.Clone(row.Cells)
				}
				row.Cells[j] = "NA"
			}
		}
		return row, nil
	}
}

// nextData returns the next row that is neither the header again nor a total.
func (r *reader) nextData() (Row, error) {
	for {
		row, err := r.Next()
		switch {
		case err != nil:
			return row, err
		case r.repeatsHeader(row):
			r.request.Note("left out rows that repeat the header")
			r.lastLine = row.Line
			continue
		case isTotal(row) && len(r.Ahead) == 0:
			row.Cells = slices.Clone(row.Cells)
			if err := r.sample(); err != nil {
				return row, err
			}
			if len(r.Ahead) == 0 {
				r.request.Note("left out line %d, which holds totals", row.Line)
				return Row{}, io.EOF
			}
		}
		if width := len(r.columns); row.used() > width || len(row.Cells) < width && !r.origin.Sheet {
			return row, r.request.ErrorAt(row.Line, "the row that starts with %s has %d cells, but the table has %d columns", wording.Excerpt(row.first()), len(row.Cells), width)
		}
		return row, nil
	}
}

func (r *reader) repeatsHeader(row Row) bool {
	return len(r.header) > 1 && slices.Equal(row.Cells, r.header) &&
		slices.ContainsFunc(r.header, func(name string) bool { return name != "" && !number.Is(name) })
}

// isTotal recognises a word such as "Total" with nothing but numbers beside it.
func isTotal(row Row) bool {
	if first := row.first(); first[0] < 'A' || !totalPattern.MatchString(first) {
		return false
	}
	return !slices.ContainsFunc(row.nonEmpty()[1:], func(cell string) bool { return !number.Is(cell) })
}

func (r *reader) next(rows int) (*dataset.Table, error) {
	t := &dataset.Table{NoHeader: r.header == nil}
	for len(t.Lines) < rows && (len(t.Lines) == 0 || r.holding || !r.Waits()) {
		row, err := r.nextRow()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if err := r.add(row); err != nil {
			return nil, err
		}
		t.Lines = append(t.Lines, row.Line)
	}
	if r.turned {
		t.Lines = nil
	}
	t.DecimalComma = r.decimalComma && !r.origin.Sheet
	for j, name := range r.names {
		t.Columns = append(t.Columns, r.columns[j].Take(name))
	}
	return t, nil
}

func (r *reader) add(row Row) error {
	for j := range r.columns {
		cell, column := row.at(j), &r.columns[j]
		if !r.markSettled && !column.hasWords && !number.Digits(cell) {
			var e evidence
			r.weigh(&e, witness{row.Line, cell})
			if err := r.settle(e); err != nil {
				return err
			}
		}
		if r.origin.Sheet && r.decimalComma {
			cell = r.withPoint(cell, row.Line, j)
		}
		if row.written != nil && cell == "NA" {
			cell = row.written[j]
		}
		column.Add(cell, r.decimalComma && !r.origin.Sheet)
	}
	return nil
}
