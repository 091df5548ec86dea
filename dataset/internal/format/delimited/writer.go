package delimited

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/naming"
	"github.com/strata/strata/dataset/internal/number"
)

// Writer writes tables as delimited text.
type Writer struct {
	csv    *csv.Writer
	record []string
}

// NewWriter returns a writer that puts delimiter between cells.
func NewWriter(w io.Writer, delimiter rune) *Writer {
	out := csv.NewWriter(w)
	out.Comma = delimiter
	return &Writer{csv: out}
}

// Write writes a run of rows, the first below the header, and flushes them.
func (w *Writer) Write(names []string, t *dataset.Table) error {
	if w.record == nil {
		for _, name := range naming.Unique(names) {
			w.record = append(w.record, guard(name))
		}
		_ = w.csv.Write(w.record) // End reports an error.
	}
	for cells := range format.Cells(t, true) {
		for j, cell := range cells {
			if w.record[j] = cell; j < len(t.Columns) && (t.Columns[j].Text != nil || t.Columns[j].Gaps != nil) {
				w.record[j] = guard(cell)
			}
		}
		// A blank line is no row to most readers.
		if len(w.record) == 1 && w.record[0] == "" {
			w.record[0] = "NA"
		}
		if err := w.csv.Write(w.record); err != nil {
			return err
		}
	}
	return w.End()
}

// End flushes what is left.
func (w *Writer) End() error {
	w.csv.Flush()
	return w.csv.Error()
}

// guard keeps a spreadsheet from running text as a formula.
func guard(text string) string {
	start := strings.TrimLeft(text, " \t\r\n")
	first, size := utf8.DecodeRuneInString(start)
	if len(start) > size && strings.ContainsRune("=+-@＝＋－＠", first) && !number.Is(start) {
		return "'" + text
	}
	return text
}
