// Package tables reads the data that a spec names, and splits it. Data that is
// too large to hold goes to a cache on disk, and a sample stands for it.
package tables

import (
	"cmp"
	"context"
	"iter"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// Tables is a spec's data, split. Validation and Test may be nil. Where the data
// is streamed, each is a random sample of its rows.
type Tables struct {
	Train, Validation, Test *dataset.Table
	// Whole is Train with the validation rows that were taken out of it, where the spec refits.
	Whole *dataset.Table
	// Folds has each training row's fold, where the spec is an ensemble's.
	Folds []int
	// Added is the bytes that [Tables.Change] has cost.
	Added    float64
	streamed streamed
	read     map[*dataset.Table]*dataset.Table // what the changed tables were
}

// Streamed reports whether the tables are samples of rows on disk.
func (t Tables) Streamed() bool { return len(t.streamed) > 0 }

// ByName returns those of "train", "validation" and "test" that there are.
func (t Tables) ByName() map[string]*dataset.Table {
	tables := map[string]*dataset.Table{"train": t.Train}
	if t.Validation != nil {
		tables["validation"] = t.Validation
	}
	if t.Test != nil {
		tables["test"] = t.Test
	}
	return tables
}

// Fairest returns the rows that training saw least of.
func (t Tables) Fairest() (name string, rows *dataset.Table) {
	switch {
	case t.Test != nil:
		return "test", t.Test
	case t.Validation != nil:
		return "validation", t.Validation
	}
	return "train", t.Train
}

// Count returns the number of rows that one of the tables stands for.
func (t Tables) Count(table *dataset.Table) int { return t.streamed.count(table) }

// Digest returns a hash of those rows.
func (t Tables) Digest(table *dataset.Table) string {
	if rows := t.streamed[table]; rows != nil {
		return rows.Digest()
	}
	return t.AsRead(table).Digest()
}

// Change replaces each of the tables, which are in memory.
func (t *Tables) Change(change func(*dataset.Table) (*dataset.Table, error)) error {
	read := map[*dataset.Table]*dataset.Table{}
	for _, table := range []**dataset.Table{&t.Train, &t.Validation, &t.Test, &t.Whole} {
		if *table == nil {
			continue
		}
		changed, err := change(*table)
		if err != nil {
			return err
		}
		read[changed], *table = t.AsRead(*table), changed
	}
	t.read = read
	return nil
}

// AsRead returns what one of the tables was before any change.
func (t Tables) AsRead(table *dataset.Table) *dataset.Table { return cmp.Or(t.read[table], table) }

// OnDisk yields those rows in runs. It is nil for a table that is no sample.
func (t Tables) OnDisk(ctx context.Context, table *dataset.Table) iter.Seq2[*dataset.Table, error] {
	if rows := t.streamed[table]; rows != nil {
		return rows.Runs(ctx)
	}
	return nil
}

// Each visits those rows, in one or more runs.
func (t Tables) Each(ctx context.Context, table *dataset.Table, visit func(*dataset.Table) error) error {
	runs := t.OnDisk(ctx, table)
	if runs == nil {
		return visit(table)
	}
	for run, err := range runs {
		if err == nil {
			err = visit(run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Sample returns at most n rows of a table, always the same ones.
func Sample(t *dataset.Table, n int) *dataset.Table {
	if t.Len() <= n {
		return t
	}
	indices, noise := make([]int, 0, n), graph.Noise(0).Named("sample")
	for i := range t.Len() {
		if noise.Bits(uint64(i))%uint64(t.Len()-i) < uint64(n-len(indices)) {
			indices = append(indices, i)
		}
	}
	return t.Select(indices)
}
