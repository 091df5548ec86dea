package tables

import (
	"context"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/internal/series"
	"github.com/strata/strata/models/spec"
)

// Clock returns the times by which a spec with data.time splits rows.
// With data.group, each row counts as being as old as its group, which so stays whole,
// unless data.window makes the groups series that run side by side.
func Clock(s *spec.Spec, t *dataset.Table) (series.Clock, error) {
	if s.Data.Time == "" {
		return series.Count(t.Len()), nil
	}
	clock, err := series.ReadClock(t, s.Data.Time)
	if err != nil || !keepsGroups(s) {
		return clock, err
	}
	groups, err := series.ReadGroups(t, s.Data.Group)
	if err != nil {
		return clock, err
	}
	return clock.ByGroup(groups), nil
}

func keepsGroups(s *spec.Spec) bool { return s.Data.Group != "" && s.Data.Window == 0 }

// holdOutLatest is [Source.holdOut] by the clock. For streamed rows, their sample settles the cut.
func (src *Source) holdOutLatest(ctx context.Context, s *spec.Spec, key string, t *dataset.Table, fraction float64) (keep, held *dataset.Table, err error) {
	rows := src.streamed[t]
	if rows != nil && keepsGroups(s) {
		return nil, nil, s.Errorf("data.time", "streamed rows can be split by data.time or by data.group, but not by both; remove one, or set data.stream=false")
	}
	clock, err := Clock(s, t)
	if err != nil {
		return nil, nil, err
	}
	from, ok := clock.Cut(fraction)
	if !ok && keepsGroups(s) {
		return nil, nil, s.Errorf("data.time", "all groups of %q start at the same time, so there are no later ones for data.%s; remove data.time or data.group", s.Data.Group, key)
	} else if !ok && s.Data.Time == "" {
		return nil, nil, s.Errorf("data.window", "there are too few rows for data.%s", key)
	} else if !ok {
		return nil, nil, s.Errorf("data.time", "all rows have the same time in column %q, so there are no later ones for data.%s", s.Data.Time, key)
	}
	if rows == nil {
		before, after := clock.Split(from)
		return t.Select(before), t.Select(after), nil
	}
	before, after, err := rows.SplitBy(ctx, fmt.Sprint(s.Data.Time, " from ", from), func(run *dataset.Table) ([]int, error) {
		clock, err := series.ReadClock(run, s.Data.Time)
		_, late := clock.Split(from)
		return late, err
	})
	if err != nil {
		return nil, nil, err
	}
	return src.streamed.addBoth(ctx, before, after)
}

// NotInputs returns the columns that guide the splits or weigh the rows. The clock is an input only where data.columns asks for that.
func NotInputs(s *spec.Spec) (columns []string) {
	if s.Data.Group != "" {
		columns = append(columns, s.Data.Group)
	}
	if s.Data.Weight != "" {
		columns = append(columns, s.Data.Weight)
	}
	if _, asked := s.Data.Columns[s.Data.Time]; s.Data.Time != "" && !asked {
		columns = append(columns, s.Data.Time)
	}
	return columns
}

// InOrder sorts rows by their time, or else puts those of a group together.
func InOrder(s *spec.Spec, t *dataset.Table) *dataset.Table {
	clock := series.Count(t.Len())
	var err error
	if s.Data.Time != "" {
		clock, err = Clock(s, t)
	} else if s.Data.Group != "" {
		var groups []string
		if groups, err = series.ReadGroups(t, s.Data.Group); err == nil {
			clock = clock.ByGroup(groups)
		}
	}
	if err != nil {
		return t // rows that a split has accepted without a group keep their order
	}
	return t.Select(clock.Order())
}
