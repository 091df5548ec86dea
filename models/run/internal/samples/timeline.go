package samples

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/series"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/report"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/models/tabular"
)

// A timeline has so many columns, and of each split the latest rows with so many inputs in all.
const shownColumns, mostTimelineValues = 4, 1 << 22

// stretch is the scored rows of one split, by time.
type stretch struct {
	split         string
	rows, results *dataset.Table
	clock         series.Clock
	groups        []string
}

// Timeline scores a run's splits by time, if its rows have one.
func Timeline(m *models.Model, d spec.Data, t tables.Tables) (line report.Timeline, err error) {
	if d.Time == "" && d.Window == 0 || !task.Of(m).Scores() {
		return line, nil
	}
	var all []stretch
	before, highest, group := 0.0, 0.0, ""
	for _, split := range []string{"train", "validation", "test"} {
		rows := t.ByName()[split]
		if rows == nil {
			continue
		}
		s, err := scoreStretch(m, d, rows, before)
		if err != nil {
			return line, err
		}
		if scores := s.results.Columns[0].Numbers; slices.Max(scores) > highest || split == "validation" || split == "test" {
			highest = slices.Max(scores)
			group = s.groups[slices.Index(scores, highest)]
		}
		s.split, before = split, before+float64(rows.Len())
		all = append(all, s)
	}
	line = report.Timeline{Clock: cmp.Or(d.Time, "Row"), Dates: all[0].clock.Dates, Group: group, Columns: mostBlamed(all[len(all)-1])}
	for _, s := range all {
		part := report.Stretch{Split: s.split, Times: s.of(group, s.clock.Times), Scores: s.of(group, s.results.Columns[0].Numbers)}
		for _, name := range line.Columns {
			c, _ := s.rows.Column(name)
			part.Values = append(part.Values, s.of(group, c.Numbers))
		}
		if len(part.Times) > 0 && !slices.ContainsFunc(part.Values, func(values []float64) bool { return values == nil }) {
			line.Parts = append(line.Parts, part)
		}
	}
	return line, nil
}

// scoreStretch counts rows without a clock on from those before.
func scoreStretch(m *models.Model, d spec.Data, rows *dataset.Table, before float64) (s stretch, err error) {
	clock := series.Count(rows.Len())
	for i := range clock.Times {
		clock.Times[i] += before + 1
	}
	if d.Time != "" {
		if clock, err = series.ReadClock(rows, d.Time); err != nil {
			return s, err
		}
	}
	order := clock.Order()
	order = order[max(len(order)-min(max(mostTimelineValues/m.Preprocessing.Width(), shownRows), 10*shownRows), 0):]
	s.rows, s.clock.Dates = rows.Select(order), clock.Dates
	for _, i := range order {
		s.clock.Times = append(s.clock.Times, clock.Times[i])
	}
	if s.groups, err = series.ReadGroups(s.rows, d.Group); err == nil {
		s.results, err = tabular.Model{Model: m}.Score(s.rows, tabular.ScoreOptions{Shares: m.Detector != nil || !task.Of(m).OwnScore})
	}
	return s, err
}

// of returns the values of one group's rows.
func (s stretch) of(group string, values []float64) (some []float64) {
	for i, value := range values {
		if s.groups[i] == group {
			some = append(some, value)
		}
	}
	return some
}

// mostBlamed names the columns of numbers with the largest shares, above all in high scores.
func mostBlamed(s stretch) []string {
	blame := map[string]float64{}
	for _, shares := range s.results.Columns {
		name, isShare := strings.CutPrefix(shares.Name, "share_")
		if c, _ := s.rows.Column(name); isShare && c.Numbers != nil {
			for i, score := range s.results.Columns[0].Numbers {
				blame[name] += shares.Numbers[i] * score * score
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(blame), func(a, b string) int { return cmp.Or(cmp.Compare(blame[b], blame[a]), cmp.Compare(a, b)) })
	return names[:min(len(names), shownColumns)]
}
