package report

import (
	"strings"
	"unicode/utf8"

	"github.com/strata/strata/internal/phrase"
)

// absent fills a cell that has no value.
const absent = "-"

type table struct {
	Head    []string
	Rows    []tableRow
	Numbers int    // the first of the columns that are set flush right; 0 for none
	Folded  string // if set, the table hides behind these words
}

type tableRow struct {
	Cells   []string
	Summary bool
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, tableRow{Cells: cells}) }

// transposed has a column for each row.
func (t table) transposed() table {
	column := func(j int) []string {
		cells := []string{t.Head[j]}
		for _, row := range t.Rows {
			cells = append(cells, row.Cells[j])
		}
		return cells
	}
	turned := table{Head: column(0)}
	for j := 1; j < len(t.Head); j++ {
		turned.add(column(j)...)
	}
	return turned
}

// Numeric says whether a column is set flush right.
func (t table) Numeric(column int) bool { return t.Numbers > 0 && column >= t.Numbers }

// text sets the table for a terminal.
func (t table) text() string {
	rows := append([]tableRow{{Cells: t.Head}}, t.Rows...)
	widths := make([]int, len(t.Head))
	for _, row := range rows {
		for j, cell := range row.Cells {
			widths[j] = max(widths[j], utf8.RuneCountInString(cell))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row.Cells))
		for j, cell := range row.Cells {
			cell, gap := phrase.OneLine(cell), strings.Repeat(" ", widths[j]-utf8.RuneCountInString(cell))
			if cells[j] = cell + gap; t.Numeric(j) {
				cells[j] = gap + cell
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	return out.String()
}
