package disk

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/order"
	"github.com/strata/strata/internal/kernel"
)

// Split draws a fraction of the rows to hold out, and at least one. Where group
// names a column, it holds out each of that column's values with that chance.
func (t *Table) Split(ctx context.Context, fraction float64, seed uint64, group string) (keep, held *Table, err error) {
	if !(0 < fraction && fraction < 1) || t.rows < 2 {
		return nil, nil, fmt.Errorf("a fraction of %g cannot be held out of %d rows; expected one between 0 and 1, and 2 rows or more", fraction, t.rows)
	}
	random := kernel.Stream(seed).Named("split")
	count := min(max(int(math.Round(fraction*float64(t.rows))), 1), t.rows-1)
	hold := drawRows(t.rows, count, random)
	if group != "" {
		hold = drawGroups(group, fraction, random)
		if count, err = t.count(ctx, hold); err != nil {
			return nil, nil, err
		} else if count == 0 || count == t.rows {
			return nil, nil, fmt.Errorf("all groups of column %q fell on one side; try another seed or fraction, or put the rows in two files", group)
		}
	}
	name := fmt.Sprint(fraction, seed, group)
	return t.where("keep "+name, t.rows-count, except(hold)), t.where("hold "+name, count, hold), nil
}

// SplitBy holds out the rows that a rule picks from each run, in ascending order. The name stands for the rule in digests.
func (t *Table) SplitBy(ctx context.Context, name string, pick func(run *dataset.Table) ([]int, error)) (keep, held *Table, err error) {
	hold := func(run *dataset.Table, _ int) ([]int, error) { return pick(run) }
	count, err := t.count(ctx, hold)
	return t.where("keep "+name, t.rows-count, except(hold)), t.where("hold "+name, count, hold), err
}

// Sample returns rows drawn at random, always the same ones: as many as take
// about the given bytes, within the given bounds.
func (t *Table) Sample(ctx context.Context, bytes, fewest, most int) (*dataset.Table, error) {
	rowBytes := float64(t.entry.Starts[t.entry.pieces()]) / float64(t.entry.Rows)
	count := min(max(int(float64(bytes)/rowBytes), fewest, 1), most, t.rows)
	var runs []*dataset.Table
	for run, err := range t.where("", count, drawRows(t.rows, count, kernel.Stream(0).Named("sample"))).Runs(ctx) {
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return dataset.Concat(runs...)
}

func (t *Table) where(name string, rows int, f filter) *Table {
	digest := sha256.Sum256([]byte(t.digest + name))
	return &Table{t.entry, rows, fmt.Sprintf("%.16x", digest), append(slices.Clip(t.filters), f)}
}

func (t *Table) count(ctx context.Context, f filter) (rows int, err error) {
	for run, err := range t.where("", 0, f).Runs(ctx) {
		if err != nil {
			return 0, err
		}
		rows += run.Len()
	}
	return rows, nil
}

func drawRows(total, count int, random kernel.Stream) filter {
	lots := order.New(total, random.Bits(0)|1)
	return func(run *dataset.Table, first int) (drawn []int, _ error) {
		for i := range run.Len() {
			if lots.At(first+i) < count {
				drawn = append(drawn, i)
			}
		}
		return drawn, nil
	}
}

func drawGroups(name string, chance float64, random kernel.Stream) filter {
	return func(run *dataset.Table, _ int) (drawn []int, _ error) {
		column, err := run.Column(name)
		if err != nil {
			return nil, err
		}
		for i := range run.Len() {
			group := groupAt(column, i)
			if group == "" {
				return nil, fmt.Errorf("%s:%d: column %q is empty, but a split by group needs every row's group", run.Origin, run.Lines[i], column.Name)
			}
			if float64(random.Named(group).Bits(0))/(1<<64) < chance {
				drawn = append(drawn, i)
			}
		}
		return drawn, nil
	}
}

// groupAt spells a number in one way, whether or not its run holds text.
func groupAt(c dataset.Column, i int) string {
	var x float64
	var err error
	if c.Text == nil {
		x = c.Numbers[i]
	} else if x, err = strconv.ParseFloat(c.Text[i], 64); err != nil {
		return c.Text[i]
	}
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func except(f filter) filter {
	return func(run *dataset.Table, first int) (rest []int, _ error) {
		drawn, err := f(run, first)
		for i := range run.Len() {
			if len(drawn) > 0 && drawn[0] == i {
				drawn = drawn[1:]
			} else {
				rest = append(rest, i)
			}
		}
		return rest, err
	}
}
