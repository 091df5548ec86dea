package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/strata/strata/internal/phrase"
)

// Comparison sets runs side by side.
type Comparison struct {
	runs      []Run
	groups    []group
	differing []string // the keys of the settings, but for the seed
}

// group holds runs that differ only in their seeds.
type group []Run

// mostInline is how many settings can stand beside the results. More get their own table.
const mostInline = 2

// Compare reads the runs' names, settings, results and epochs. Runs whose
// settings differ only under the key "seed" are also summarised together.
func Compare(runs []Run) Comparison {
	c, all := Comparison{runs: slices.Clone(runs)}, make([]settings, len(runs))
	for i, r := range runs {
		all[i] = maps.Clone(r.Settings)
		c.runs[i].Settings = all[i]
	}
	mergeLayers(all)
	c.differing = differences(all)
	for _, r := range c.runs {
		if i := slices.IndexFunc(c.groups, func(g group) bool { return g.admits(r) }); i >= 0 {
			c.groups[i] = append(c.groups[i], r)
		} else {
			c.groups = append(c.groups, group{r})
		}
	}
	return c
}

func (r Run) setting(key string) string { return settings(r.Settings).get(key) }

// admits refuses a seed that the group has: a repeat would shrink the spread.
func (g group) admits(r Run) bool {
	if slices.ContainsFunc(g, func(member Run) bool { return member.setting("seed") == r.setting("seed") }) {
		return false
	}
	a, b := maps.Clone(g[0].Settings), maps.Clone(r.Settings)
	delete(a, "seed")
	delete(b, "seed")
	return maps.Equal(a, b)
}

// Text returns the tables for a terminal, with metrics as summary.json has them.
func (c Comparison) Text() string {
	text := c.results(func(m measure) string { return strings.TrimPrefix(m.split+"."+m.key, ".") },
		func(_ metric, v float64) float64 { return v }).text()
	if len(c.differing) > mostInline {
		text += "\n" + c.settings().text()
	}
	return text
}

// Write draws the tables and the overlaid curves as one HTML file. The figures
// of compare.html go into the folder compare-figures beside it.
func (c Comparison) Write(path string) error {
	p := page{Title: "Comparison of " + phrase.Count(len(c.runs), "run")}
	results := section{Title: "Results", Tables: []table{c.results(measure.label, metric.inUnit)}}
	if len(c.groups) < len(c.runs) {
		results.Text = "Where only the seed differs, a further row gives the mean ± the standard deviation."
	}
	p.add(results)
	if len(c.differing) > mostInline {
		p.add(section{Title: "Settings that differ", Tables: []table{c.settings()}})
	}
	p.add(c.curvesSection())
	if err := p.write(path, strings.TrimSuffix(path, filepath.Ext(path))+"-figures"); err != nil {
		return fmt.Errorf("drawing the comparison %s: %w", path, err)
	}
	return nil
}

// measures lists the runs' main metrics on every split, and the others on the most telling one.
func (c Comparison) measures() (shown []measure) {
	var results []Result
	main := map[string]bool{}
	for _, r := range c.runs {
		results = append(results, r.Results...)
		if own, _, ok := r.mainResult(); ok {
			main[own.Metric] = true
		}
	}
	for _, m := range measuresOf(slices.DeleteFunc(results, func(r Result) bool { return r.Baseline != "" })) {
		if main[m.key] || !slices.ContainsFunc(shown, func(other measure) bool { return other.key == m.key }) {
			shown = append(shown, m)
		}
	}
	return shown
}

// results has a row for each run, and one more for each group of several.
func (c Comparison) results(heading func(measure) string, convert func(metric, float64) float64) table {
	var keys []string
	if len(c.differing) <= mostInline {
		keys = slices.Clone(c.differing)
	}
	if slices.ContainsFunc(c.runs, func(r Run) bool { return r.setting("seed") != c.runs[0].setting("seed") }) {
		keys = append(keys, "seed")
	}
	t, measures := table{Head: append([]string{"run"}, keys...), Numbers: 1 + len(keys)}, c.measures()
	for _, m := range measures {
		t.Head = append(t.Head, heading(m))
	}
	add := func(name string, g group) {
		row := tableRow{Cells: []string{name}, Summary: len(g) > 1}
		for _, key := range keys {
			if key == "seed" && row.Summary {
				row.Cells = append(row.Cells, "")
			} else {
				row.Cells = append(row.Cells, g[0].setting(key))
			}
		}
		for _, m := range measures {
			row.Cells = append(row.Cells, g.summary(m, convert))
		}
		t.Rows = append(t.Rows, row)
	}
	for _, g := range c.groups {
		for _, r := range g {
			if r.InProgress {
				r.Name += " (in progress)"
			} else if r.Diverged != "" {
				r.Name += " (diverged)"
			}
			add(r.Name, group{r})
		}
		if len(g) > 1 {
			add(fmt.Sprintf("mean of %d seeds", len(g)), g)
		}
	}
	return t
}

func (g group) summary(m measure, convert func(metric, float64) float64) string {
	var values []float64
	for _, r := range g {
		if v, ok := r.result("", m); ok {
			values = append(values, convert(metricOf(m.key), v))
		}
	}
	if len(values) == 0 {
		return absent
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	text := number(mean)
	if len(values) > 1 {
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", deviation), 64)
		text += " ± " + number(rounded)
	}
	if len(values) < len(g) {
		text += fmt.Sprintf(" (of %d)", len(values))
	}
	return text
}

// settings sets the groups against the keys, with the fewer of the two across.
func (c Comparison) settings() table {
	t := table{Head: append([]string{"run"}, c.differing...)}
	for i, name := range c.groupNames() {
		row := []string{name}
		for _, key := range c.differing {
			row = append(row, c.groups[i][0].setting(key))
		}
		t.add(row...)
	}
	if len(c.differing) > len(c.groups) {
		return t.transposed()
	}
	return t
}

// groupNames calls runs/rbm-1 and runs/rbm-2 "rbm". Where such names would not
// tell the groups apart, they keep more of their first run's.
func (c Comparison) groupNames() []string {
	names := make([]string, len(c.groups))
	for _, nameOf := range []func(group) string{
		group.stem,
		func(g group) string { return filepath.Base(g[0].Name) },
		func(g group) string { return g[0].Name },
	} {
		for i, g := range c.groups {
			names[i] = nameOf(g)
		}
		if !slices.Contains(names, "") && len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			break
		}
	}
	return names
}

// stem is the name that the group's runs share but for a last number, if any.
func (g group) stem() string {
	if len(g) == 1 {
		return filepath.Base(g[0].Name)
	}
	unnumbered := func(r Run) string {
		return strings.TrimRight(strings.TrimRight(filepath.Base(r.Name), "0123456789"), "-_")
	}
	if slices.ContainsFunc(g, func(r Run) bool { return unnumbered(r) != unnumbered(g[0]) }) {
		return ""
	}
	return unnumbered(g[0])
}
