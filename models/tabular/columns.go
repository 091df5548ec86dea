package tabular

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/strata/strata/dataset"
)

// Keep puts an input's columns, by name or by number from 1, before
// those of its result. A name that is already taken gets "input_" before it.
func Keep(result, input *dataset.Table, columns ...string) error {
	var kept []dataset.Column
	for _, name := range columns {
		column, err := input.Column(name)
		if err != nil {
			return err
		}
		for slices.ContainsFunc(slices.Concat(kept, result.Columns), func(c dataset.Column) bool { return c.Name == column.Name }) {
			column.Name = "input_" + column.Name
		}
		kept = append(kept, column)
	}
	result.Columns = append(kept, result.Columns...)
	return nil
}

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for j := range names {
		names[j] = prefix + strconv.Itoa(j+1)
	}
	return names
}

func named(m dataset.Matrix, names []string) *dataset.Table {
	t := &dataset.Table{Columns: make([]dataset.Column, m.Cols)}
	for j := range t.Columns {
		t.Columns[j] = dataset.Column{Name: names[j], Numbers: make([]float64, m.Rows)}
		for i := range m.Rows {
			t.Columns[j].Numbers[i] = float64(m.Data[i*m.Cols+j])
		}
	}
	return t
}

// numbers returns a table's block, or else all its columns.
func numbers(t *dataset.Table) (dataset.Rows, error) {
	if t.Block != nil {
		return t.Block.Values, nil
	}
	m := dataset.NewMatrix(t.Len(), len(t.Columns))
	for j, column := range t.Columns {
		if len(column.Numbers) != m.Rows {
			return nil, fmt.Errorf("%s: column %q does not hold numbers", t.Origin, column.Name)
		}
		for i, x := range column.Numbers {
			if math.IsNaN(x) {
				return nil, fmt.Errorf("%s: column %q has a missing value", t.Origin, column.Name)
			}
			m.Data[i*m.Cols+j] = float32(x)
		}
	}
	return m, nil
}
