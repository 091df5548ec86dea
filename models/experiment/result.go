package experiment

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// absent fills a cell that has no value.
const absent = "-"

// Result is what an experiment found.
type Result struct {
	Title string
	// Dir holds results.md and the figures.
	Dir string
	// Reduced and Changes repeat the options Quick and Set. With either, the recipe is not the paper's.
	Reduced bool
	Changes []string

	Tables  []Table
	Notes   []string
	Figures []Figure
	Runs    []Run
}

// Table is a table of results, as it is printed.
type Table struct {
	Title string
	Head  []string
	Rows  [][]string
}

// Figure is a picture, by the name of its file in [Result.Dir].
type Figure struct{ File, Caption string }

// Run is one trained network behind a result.
type Run struct {
	Dir, Network string
	Seed         uint64
	Seconds      float64
	// Reductions are the assignments that made it quick.
	Reductions []string
}

// Markdown returns the content of results.md, which also reads well as plain text.
func (r *Result) Markdown() string {
	parts := []string{"# " + r.Title}
	if r.Reduced {
		parts = append(parts, "**Reduced version:** these figures are not comparable with the published ones.")
	}
	if len(r.Changes) > 0 {
		parts = append(parts, "**Changed from the recipe:** "+code(r.Changes))
	}
	for _, t := range r.Tables {
		parts = append(parts, t.markdown())
	}
	parts = append(parts, r.Notes...)
	for _, f := range r.Figures {
		parts = append(parts, fmt.Sprintf("%s  \n![](%s)", f.Caption, f.File))
	}
	runs := Table{Title: "Runs", Head: []string{"Folder", "Network", "Seed", "Seconds"}}
	if r.Reduced {
		runs.Head = append(runs.Head, "Reduced by")
	}
	for _, run := range r.Runs {
		cells := []string{code([]string{run.Dir}), run.Network, fmt.Sprint(run.Seed), fmt.Sprintf("%.0f", run.Seconds), code(run.Reductions)}
		runs.Rows = append(runs.Rows, cells[:len(runs.Head)])
	}
	if len(r.Runs) > 0 {
		parts = append(parts, runs.markdown())
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// code sets a user's text so that none of it is taken for markup.
func code(texts []string) string {
	text := strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
	return "`" + strings.NewReplacer("`", "'", "|", `\|`).Replace(text) + "`"
}

func (t Table) markdown() string {
	rows := slices.Concat([][]string{t.Head, slices.Repeat([]string{"---"}, len(t.Head))}, t.Rows)
	widths := make([]int, len(t.Head))
	for _, row := range rows {
		for j, cell := range row {
			widths[j] = max(widths[j], utf8.RuneCountInString(cell))
		}
	}
	lines := []string{"## " + t.Title, ""}
	for _, row := range rows {
		line := "|"
		for j, cell := range row {
			line += fmt.Sprintf(" %-*s |", widths[j], cell)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
