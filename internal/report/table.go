package report

import (
	"strings"
	"unicode/utf8"

	"github.com/strata/strata/internal/report/figure"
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
			cell, gap := figure.OneLine(cell), strings.Repeat(" ", widths[j]-utf8.RuneCountInString(cell))
			if cells[j] = cell + gap; t.Numeric(j) {
				cells[j] = gap + cell
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	return out.String()
}
