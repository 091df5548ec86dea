package trainers

import (
	"cmp"

	"github.com/strata/strata/dataset"
)

// batches cuts a source into the batches of an epoch.
type batches struct {
	source         dataset.Source
	size, perEpoch int
	storage, batch dataset.Batch
	// This process has a part of the present batch, from its row first on.
	first int
	part  float64
}

func newBatches(source dataset.Source, size int) *batches {
	size = min(cmp.Or(size, 100), source.Len())
	return &batches{source: source, size: size, perEpoch: source.Len() / size}
}

// use allocates the fields that read fills.
func (b *batches) use(source dataset.Source, fields []string) {
	b.source, b.storage, b.batch = source, dataset.Batch{}, dataset.Batch{}
	widths := source.Widths()
	for _, field := range fields {
		b.storage[field] = dataset.NewMatrix(b.rows(b.perEpoch-1), widths[field])
	}
}

// rows is the size of batch i, of which the last takes the remainder.
func (b *batches) rows(i int) int {
	if i == b.perEpoch-1 {
		return b.source.Len() - i*b.size
	}
	return b.size
}

func (b *batches) read(i int, shuffle uint64, g *group) error {
	first, end := g.share(b.rows(i))
	b.first, b.part = first, float64(end-first)/float64(b.rows(i))
	for field, m := range b.storage {
		b.batch[field] = m.Slice(0, end-first)
	}
	return b.source.Read(b.batch, shuffle, i*b.size+first)
}
