package cells

import (
	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/naming"
)

// Records reads a text whose columns are declared. The function add appends a
// line's value to every column, or to none if the line holds no row.
func Records(request *format.Request, lines *format.Lines, names []string, add func(line string, to []Column) (added bool, err error)) format.Source {
	names = naming.Unique(names)
	return func(rows int) (*dataset.Table, error) {
		columns := NewColumns(request, len(names))
		numbers, err := lines.Take(rows, func(line format.Line) (bool, error) { return add(line.Text, columns) })
		if err != nil {
			return nil, err
		}
		t := &dataset.Table{Lines: numbers}
		for j, name := range names {
			t.Columns = append(t.Columns, columns[j].Take(name))
		}
		return t, nil
	}
}
