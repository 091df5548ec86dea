package dataset

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/strata/strata/dataset/internal/naming"
	"github.com/strata/strata/dataset/internal/number"
)

// FromSlices copies rows of equal length into a matrix.
func FromSlices[T float32 | float64](rows [][]T) (Matrix, error) {
	if len(rows) == 0 {
		return Matrix{}, nil
	}
	m := NewMatrix(len(rows), len(rows[0]))
	for i, row := range rows {
		if len(row) != m.Cols {
			return Matrix{}, fmt.Errorf("row %d has %d values, but row 1 has %d", i+1, len(row), m.Cols)
		}
		for j, value := range row {
			m.Data[i*m.Cols+j] = float32(value)
		}
	}
	return m, nil
}

// FromText makes a table of rows of cells. Empty cells, NA and the like are
// missing. Without names, the columns are matched by position.
func FromText(names []string, rows [][]string) (*Table, error) {
	return fromRows(names, rows, func(text []string) Column {
		numbers, gaps, numeric := make([]float64, len(text)), make([]string, len(text)), true
		for i, cell := range text {
			if text[i] = strings.TrimSpace(cell); number.Missing(cell) {
				gaps[i], text[i], numbers[i] = text[i], "", math.NaN()
			} else if numeric {
				numbers[i], numeric = number.Parse(cell, false)
			}
		}
		if cmp.Or(gaps...) == "" {
			gaps = nil
		}
		if !numeric {
			numbers = nil
		}
		return Column{Text: text, Numbers: numbers, Gaps: gaps}
	})
}

// FromNumbers makes a table of rows of numbers. NaN is missing. Without names,
// the columns are matched by position.
func FromNumbers(names []string, rows [][]float64) (*Table, error) {
	return fromRows(names, rows, func(numbers []float64) Column { return Column{Numbers: numbers} })
}

func fromRows[T any](names []string, rows [][]T, build func([]T) Column) (*Table, error) {
	t := &Table{NoHeader: len(names) == 0}
	if t.NoHeader && len(rows) > 0 {
		names = naming.Numbered(len(rows[0]))
	} else if name, found := naming.Repeated(names); found {
		return nil, fmt.Errorf("two columns are named %q", name)
	}
	for i, row := range rows {
		if len(row) != len(names) {
			return nil, fmt.Errorf("row %d has %d values, but there are %d columns", i+1, len(row), len(names))
		}
	}
	t.Columns = make([]Column, len(names))
	for j, name := range names {
		column := make([]T, len(rows))
		for i, row := range rows {
			column[i] = row[j]
		}
		t.Columns[j] = build(column)
		t.Columns[j].Name = name
	}
	return t, nil
}
