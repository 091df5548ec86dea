package dataset

import (
	"slices"

	"github.com/strata/strata/dataset/internal/selection"
)

// Select returns a view of the rows at the given indices, in that order.
func Select(r Rows, indices []int) Rows {
	v := selection.Of(r)
	stored := make([]int, len(indices))
	for k, i := range indices {
		stored[k] = v.Index(i)
	}
	return selection.View{Stored: v.Stored, Indices: stored}
}

// Select returns the rows at the given indices, in that order. A block is shared
// and not copied. As for a slice, the indices must be in range.
func (t *Table) Select(indices []int) *Table {
	s := *t
	if s.Lines = selection.Pick(t.Lines, indices); t.Lines == nil {
		// Messages go on naming a row by its place in the whole table.
		s.Lines = make([]int, len(indices))
		for k, i := range indices {
			s.Lines[k] = i + 1
		}
	}
	s.Columns = slices.Clone(t.Columns)
	for j, c := range t.Columns {
		s.Columns[j].Text, s.Columns[j].Numbers = selection.Pick(c.Text, indices), selection.Pick(c.Numbers, indices)
		s.Columns[j].Gaps = selection.Pick(c.Gaps, indices)
	}
	if t.Block != nil {
		block := *t.Block
		block.Values, s.Block = Select(block.Values, indices), &block
	}
	return &s
}
