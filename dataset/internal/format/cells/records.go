package cells

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/naming"
	"github.com/strata/strata/dataset/internal/number"
)

// Records reads a text whose columns are declared. The function add appends a
// line's value to every column, or to none if the line holds no row.
func Records(request *format.Request, lines *format.Lines, names []string, add func(line string, to []Column) (added bool, err error)) format.Source {
	names = naming.Unique(names)
	return func(rows int) (*dataset.Table, error) {
		t, columns := &dataset.Table{}, make([]Column, len(names))
		for len(t.Lines) < rows {
			line, err := lines.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
			if strings.TrimSpace(line.Text) == "" {
				continue
			}
			if added, err := add(line.Text, columns); err != nil {
				return nil, request.ErrorAt(line.Number, "%w", err)
			} else if added {
				t.Lines = append(t.Lines, line.Number)
			}
		}
		for j, name := range names {
			t.Columns = append(t.Columns, Erase(columns[j].Take(name), request.MissingCells))
		}
		return t, nil
	}
}

// Erase makes the given values missing wherever they stand in a column.
func Erase(column dataset.Column, missing []string) dataset.Column {
	rows := max(len(column.Text), len(column.Numbers))
	for _, cell := range missing {
		value, numeric := number.Strict(cell)
		for i := range rows {
			if column.Numbers != nil && numeric && column.Numbers[i] == value || column.Text != nil && column.Text[i] == cell {
				if column.Gaps == nil {
					column.Gaps = make([]string, rows)
				}
				if column.Gaps[i] = cell; column.Numbers != nil {
					column.Numbers[i] = math.NaN()
				}
				if column.Text != nil {
					column.Text[i] = ""
				}
			}
		}
	}
	if column.Numbers != nil || !slices.ContainsFunc(missing, func(cell string) bool { return !IsNumber(cell) }) {
		return column
	}
	var again Column // the words that are gone may have been the only ones
	for _, cell := range column.Text {
		again.AddText(cell)
	}
	left := again.Take(column.Name)
	column.Text, column.Numbers = left.Text, left.Numbers
	return column
}
