package prep

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/number"
)

// FromText makes a table of rows of cells. Empty cells, NA and the like are
// missing. Without names, the columns are matched by position.
func FromText(names []string, rows [][]string) (*dataset.Table, error) {
	return fromRows(names, rows, func(text []string) dataset.Column {
		numbers, numeric := make([]float64, len(text)), true
		for i, cell := range text {
			if text[i] = strings.TrimSpace(cell); number.Missing(cell) {
				text[i], numbers[i] = "", math.NaN()
			} else if numeric {
				numbers[i], numeric = number.Parse(cell, false)
			}
		}
		if !numeric {
			numbers = nil
		}
		return dataset.Column{Text: text, Numbers: numbers}
	})
}

// FromNumbers makes a table of rows of numbers. NaN is missing. Without names,
// the columns are matched by position.
func FromNumbers(names []string, rows [][]float64) (*dataset.Table, error) {
	return fromRows(names, rows, func(numbers []float64) dataset.Column { return dataset.Column{Numbers: numbers} })
}

func fromRows[T any](names []string, rows [][]T, build func([]T) dataset.Column) (*dataset.Table, error) {
	t := &dataset.Table{NoHeader: len(names) == 0}
	if t.NoHeader && len(rows) > 0 {
		names = numbered(len(rows[0]))
	} else if name, found := repeated(names); found {
		return nil, fmt.Errorf("two columns are named %q", name)
	}
	for i, row := range rows {
		if len(row) != len(names) {
			return nil, fmt.Errorf("row %d has %d values, but there are %d columns", i+1, len(row), len(names))
		}
	}
	t.Columns = make([]dataset.Column, len(names))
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

func numbered(n int) []string {
	names := make([]string, n)
	for j := range names {
		names[j] = strconv.Itoa(j + 1)
	}
	return names
}

func repeated(names []string) (name string, found bool) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}

// Select returns the rows at the given indices, in that order. A block is shared
// and not copied. Like a slice, it panics on an index out of range.
func Select(t *dataset.Table, indices []int) *dataset.Table {
	s := *t
	if s.Lines = pick(t.Lines, indices); t.Lines == nil {
		// Messages go on naming a row by its place in the whole table.
		s.Lines = make([]int, len(indices))
		for k, i := range indices {
			s.Lines[k] = i + 1
		}
	}
	s.Columns = slices.Clone(t.Columns)
	for j, c := range t.Columns {
		s.Columns[j].Text, s.Columns[j].Numbers = pick(c.Text, indices), pick(c.Numbers, indices)
	}
	if t.Block != nil {
		block, whole := *t.Block, viewOf(t.Block.Values)
		selected := view{whole.stored, make([]int, len(indices))}
		for k, i := range indices {
			selected.indices[k] = whole.index(i)
		}
		block.Values, s.Block = selected, &block
	}
	return &s
}

func pick[T any](from []T, indices []int) []T {
	if from == nil {
		return nil
	}
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = from[i]
	}
	return picked
}

// Find returns a column by its name, or else by its number from 1. In a table
// with a block, numbers count the block's columns.
func Find(t *dataset.Table, nameOrNumber string) (dataset.Column, error) {
	if err := checkTable(t); err != nil {
		return dataset.Column{}, err
	}
	at, err := locate(t, nameOrNumber)
	if err != nil {
		return dataset.Column{}, err
	}
	return columnAt(t, at).Column, nil
}

// locate returns a column's position, counting those of the block first.
func locate(t *dataset.Table, nameOrNumber string) (int, error) {
	names := columnNames(t)
	if j := slices.Index(names, nameOrNumber); j >= 0 {
		return blockWidth(t) + j, nil
	}
	count := len(names)
	if t.Block != nil {
		count = blockWidth(t)
	}
	n, err := strconv.Atoi(nameOrNumber)
	switch {
	case err == nil && 1 <= n && n <= count:
		return n - 1, nil
	case err == nil || len(names) == 0 || t.NoHeader && t.Block == nil:
		return 0, errorIn(t, "there is no column %q; the columns are numbered 1 to %d", nameOrNumber, count)
	}
	return 0, errorIn(t, "there is no column %q; %s", nameOrNumber, suggest(nameOrNumber, names))
}

func suggest(name string, names []string) string {
	best, least := "", len(name)/3+2
	for _, candidate := range names {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < min(least, len(name)) {
			best, least = candidate, d
		}
	}
	if best == "" {
		return "there are " + listed(names)
	}
	return fmt.Sprintf("did you mean %q?", best)
}

func columnNames(t *dataset.Table) []string {
	names := make([]string, len(t.Columns))
	for j, c := range t.Columns {
		names[j] = c.Name
	}
	return names
}

func blockWidth(t *dataset.Table) int {
	if t.Block == nil {
		return 0
	}
	_, cols := t.Block.Values.Dims()
	return cols
}

func nameAt(t *dataset.Table, at int) string {
	if width := blockWidth(t); at >= width {
		return t.Columns[at-width].Name
	}
	return strconv.Itoa(at + 1)
}

// columnAt returns the column at a position that locate gave.
func columnAt(t *dataset.Table, at int) cells {
	width := blockWidth(t)
	if at >= width {
		return cells{t.Columns[at-width], t}
	}
	return cells{dataset.Column{Name: nameAt(t, at), Numbers: viewOf(t.Block.Values).column(at)}, t}
}
