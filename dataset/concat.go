package dataset

import (
	"errors"
	"slices"

	"github.com/strata/strata/dataset/internal/number"
	"github.com/strata/strata/dataset/internal/selection"
)

// Concat copies the rows of tables with the same columns into one, which is
// otherwise like the first. Sparse blocks may differ in width.
func Concat(tables ...*Table) (*Table, error) {
	if len(tables) == 0 {
		return nil, errors.New("there are no tables to join")
	}
	for _, t := range tables {
		if err := t.Check(); err != nil {
			return nil, err
		}
	}
	whole := *tables[0]
	whole.Lines, whole.Columns = nil, slices.Clone(whole.Columns)
	numbered := true
	var blocks []selection.View
	for _, t := range tables {
		if err := t.CheckLike(tables[0]); err != nil {
			return nil, err
		}
		numbered = numbered && t.Lines != nil && t.Origin == whole.Origin
		whole.Lines = append(whole.Lines, t.Lines...)
		if t.Block != nil {
			blocks = append(blocks, selection.Of(t.Block.Values))
		}
	}
	if !numbered {
		whole.Lines = nil
	}
	for j := range whole.Columns {
		whole.Columns[j] = concatColumn(tables, j)
	}
	if whole.Block != nil {
		block := *whole.Block
		block.Values, whole.Block = concatRows(blocks), &block
	}
	return &whole, nil
}

// concatColumn has numbers where every table has, and text or gaps where any has.
func concatColumn(tables []*Table, j int) Column {
	anyText := slices.ContainsFunc(tables, func(t *Table) bool { return t.Columns[j].Text != nil })
	anyGaps := slices.ContainsFunc(tables, func(t *Table) bool { return t.Columns[j].Gaps != nil })
	whole := tables[0].Columns[j]
	var text, gaps [][]string
	var numbers [][]float64
	for _, t := range tables {
		c := t.Columns[j]
		for i := 0; anyText && len(c.Text) < len(c.Numbers); i++ {
			c.Text = append(c.Text, number.Spell(c.Numbers[i]))
		}
		if anyGaps && c.Gaps == nil {
			c.Gaps = make([]string, t.Len())
		}
		text, numbers, gaps, whole.Literal = append(text, c.Text), append(numbers, c.Numbers), append(gaps, c.Gaps), whole.Literal || c.Literal
	}
	if slices.ContainsFunc(numbers, func(part []float64) bool { return part == nil }) {
		numbers = nil
	}
	whole.Text, whole.Numbers, whole.Gaps = slices.Concat(text...), slices.Concat(numbers...), slices.Concat(gaps...)
	return whole
}

// concatRows keeps sparse rows sparse, and bytes bytes where all are.
func concatRows(parts []selection.View) Rows {
	rows, cols := 0, 0
	first, allBytes := parts[0].Stored.(Bytes)
	for _, part := range parts {
		r, c := part.Dims()
		b, isBytes := part.Stored.(Bytes)
		rows, cols, allBytes = rows+r, max(cols, c), allBytes && isBytes && b.Divisor == first.Divisor
	}
	each := func(visit func(stored Rows, i int)) {
		for _, part := range parts {
			n, _ := part.Dims()
			for i := range n {
				visit(part.Stored, part.Index(i))
			}
		}
	}
	if _, sparse := parts[0].Stored.(Sparse); sparse {
		entries := 0
		each(func(stored Rows, i int) { values, _ := stored.(Sparse).row(i); entries += len(values) })
		all := Sparse{Cols: cols, Start: make([]int, 1, rows+1), Columns: make([]int32, 0, entries), Values: make([]float32, 0, entries)}
		each(func(stored Rows, i int) {
			values, columns := stored.(Sparse).row(i)
			all.Values, all.Columns = append(all.Values, values...), append(all.Columns, columns...)
			all.Start = append(all.Start, len(all.Values))
		})
		return all
	}
	if allBytes {
		all := Bytes{Rows: rows, Cols: cols, Data: make([]uint8, 0, rows*cols), Divisor: first.Divisor}
		each(func(stored Rows, i int) { all.Data = append(all.Data, stored.(Bytes).row(i)...) })
		return all
	}
	all, at := NewMatrix(rows, cols), 0
	each(func(stored Rows, i int) { stored.ReadRow(i, all.Row(at)); at++ })
	return all
}
