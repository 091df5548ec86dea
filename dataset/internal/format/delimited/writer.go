package delimited

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/strata/strata/dataset"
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
	block := make([]float32, len(w.record)-len(t.Columns))
	for i := range t.Len() {
		for j, column := range t.Columns {
			if column.Text != nil {
				w.record[j] = guard(column.Text[i])
			} else {
				w.record[j] = formatNumber(column.Numbers[i])
			}
			if w.record[j] == "" && column.Gaps != nil {
				w.record[j] = guard(column.Gaps[i])
			}
		}
		if t.Block != nil {
			t.Block.Values.ReadRow(i, block)
		}
		for j, value := range block {
			w.record[len(t.Columns)+j] = formatFloat(float64(value), 32)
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

// formatNumber writes a value that came from a float32 as that float32. Whole
// numbers and quarters may fit one by chance, and are written in full.
func formatNumber(value float64) string {
	chance := math.Abs(value) < 1e15 && value*4 == math.Trunc(value*4)
	if float64(float32(value)) == value && !chance {
		return formatFloat(value, 32)
	}
	return formatFloat(value, 64)
}

func formatFloat(value float64, bits int) string {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return ""
	case size != 0 && size < 1e-5 || size >= 1e21:
		return strconv.FormatFloat(value, 'e', -1, bits)
	}
	return strconv.FormatFloat(value, 'f', -1, bits)
}
