package cells

import (
	"math"
	"slices"
	"unique"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/number"
)

// addGap appends a missing cell, and remembers how it was written.
func (c *Column) addGap(cell string) {
	if row := max(len(c.ends), len(c.numbers)); cell != "" {
		c.gaps = append(append(c.gaps, make([]string, row-len(c.gaps))...), unique.Make(cell).Value())
	}
	c.AddMissing()
}

// SettleGaps lets go of the spellings of missing cells that can be no labels,
// unless the cells are to be written out again.
func SettleGaps(request *format.Request, t *dataset.Table) {
	for j := range t.Columns {
		c := &t.Columns[j]
		if c.Literal = c.Literal || request.NALabels; request.Verbatim {
			continue
		}
		if c.Gaps != nil && slices.ContainsFunc(c.Numbers, func(x float64) bool { return !math.IsNaN(x) }) {
			c.Gaps = nil
		}
		for i, gap := range c.Gaps {
			if gap != "" && (number.Is(gap) || slices.Contains(request.MissingCells, gap)) {
				c.Gaps[i] = ""
			}
		}
	}
}

// emptyAbove counts the rows without a value that lie between a row and the
// table's last one. A blank line is such a row only in a table of one column.
func (r *reader) emptyAbove(row Row) int {
	switch {
	case r.lastLine < 0:
		return 0
	case r.origin.Sheet && r.lastLine > 0:
		return max(row.Line-r.lastLine-1, 0)
	case len(r.columns) == 1 && len(row.Cells) > 0:
		return row.blanks + row.empties
	}
	return row.empties
}

// nextRow is nextData, with the empty rows that the request wants.
func (r *reader) nextRow() (Row, error) {
	if !r.holding {
		r.held, r.heldErr = r.nextData()
		r.owed, r.holding = r.emptyAbove(r.held), true
		keep := r.request.Verbatim
		if r.held.Line == 0 { // The file has ended. Several empty rows there are a spreadsheet's padding.
			r.held.Line, keep = r.lastLine+r.owed+1, keep && r.owed == 1
		}
		if r.owed > 0 && !r.noted {
			verb := map[bool]string{true: "kept", false: "left out"}[keep]
			r.request.Note("%s rows in which every cell is empty, such as line %d", verb, r.held.Line-1)
			r.noted = true
		}
		if r.lastLine = r.held.Line; !keep {
			r.owed = 0
		}
	}
	if r.owed > 0 {
		r.owed--
		return Row{Line: r.held.Line - r.owed - 1}, nil
	}
	r.holding = r.heldErr != nil
	return r.held, r.heldErr
}
