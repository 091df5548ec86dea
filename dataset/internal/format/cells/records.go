package cells

import (
	"math"
	"slices"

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
		columns := make([]Column, len(names))
		numbers, err := lines.Take(rows, func(line format.Line) (bool, error) { return add(line.Text, columns) })
		if err != nil {
			return nil, err
		}
		t := &dataset.Table{Lines: numbers}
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
	if column.Numbers != nil || !slices.ContainsFunc(missing, func(cell string) bool { return !number.Is(cell) }) {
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
