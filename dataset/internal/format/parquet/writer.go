package parquet

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/naming"
	"github.com/strata/strata/dataset/internal/wording"
)

// Writer writes columns of doubles and of strings, as the first run of rows suggests.
type Writer struct {
	to      io.Writer
	file    *parquet.GenericWriter[any]
	names   []string
	numeric []bool
}

// NewWriter returns a writer whose file is whole after End.
func NewWriter(w io.Writer) *Writer { return &Writer{to: w} }

// ordered keeps the columns in their order, where a group sorts them by name.
type ordered struct {
	parquet.Group
	fields []parquet.Field
}

func (o ordered) Fields() []parquet.Field { return o.fields }

func (w *Writer) begin(names []string, first *dataset.Table) {
	w.names, w.numeric = names, format.Numeric(first)
	for j, c := range first.Columns {
		w.numeric[j] = w.numeric[j] && slices.ContainsFunc(c.Numbers, func(x float64) bool { return !math.IsNaN(x) }) &&
			(c.Text == nil || !slices.ContainsFunc(c.Numbers, func(x float64) bool { return math.Abs(x) >= 1<<53 }))
	}
	schema := ordered{Group: parquet.Group{}}
	for j, name := range names {
		if schema.Group[name] = parquet.Optional(parquet.String()); w.numeric[j] {
			schema.Group[name] = parquet.Optional(parquet.Leaf(parquet.DoubleType))
		}
		schema.fields = append(schema.fields, parquet.Group{name: schema.Group[name]}.Fields()...)
	}
	rows := int64(max(1<<22/max(len(names), 1), 1)) // a row group stays in memory until it is full
	w.file = parquet.NewGenericWriter[any](w.to, parquet.NewSchema("table", schema), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rows))
}

// Write writes a run of rows.
func (w *Writer) Write(names []string, t *dataset.Table) error {
	if w.file == nil {
		w.begin(naming.Unique(names), t)
	}
	row, numeric := make(parquet.Row, len(w.names)), format.Numeric(t)
	for cells := range format.Cells(t, false) {
		for j, cell := range cells {
			if cell == "" {
				row[j] = parquet.NullValue().Level(0, 0, j)
			} else if !w.numeric[j] {
				row[j] = parquet.ValueOf(cell).Level(0, 1, j)
			} else if value, err := strconv.ParseFloat(cell, 64); err == nil && numeric[j] && (j >= len(t.Columns) || t.Columns[j].Text == nil || math.Abs(value) < 1<<53) {
				row[j] = parquet.DoubleValue(value).Level(0, 1, j)
			} else {
				return fmt.Errorf("column %q began with numbers, and has text in the rows near %s; write CSV or JSON Lines, whose columns have no one type", w.names[j], wording.Excerpt(cell))
			}
		}
		if _, err := w.file.WriteRows([]parquet.Row{row}); err != nil {
			return err
		}
	}
	return nil
}

// End writes the footer.
func (w *Writer) End() error {
	if w.file == nil {
		w.begin(nil, &dataset.Table{})
	}
	return w.file.Close()
}
