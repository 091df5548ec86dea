package tables

import "github.com/strata/strata/dataset"

// streamBytes covers the windows of shuffled blocks, and the samples.
const streamBytes = 120e6

// Bytes estimates the memory for the rows together with their encoded inputs,
// and how much of that streaming would save.
func (t Tables) Bytes(inputs int) (needed, avoidable float64) {
	if t.Streamed() {
		return streamBytes, 0
	}
	if t.read != nil { // windows are dense, and never streamed
		for _, table := range t.ByName() {
			needed += 2*storedBytes(t.AsRead(table)) + 4*float64(table.Len())*float64(inputs)
		}
		return needed + t.Added, 0
	}
	needed = tableBytes(t.Train, inputs) + tableBytes(t.Validation, inputs) + tableBytes(t.Test, inputs)
	if t.Whole != nil {
		needed += columnBytes(t.Whole)
	}
	return needed, max(needed-streamBytes, 0)
}

func tableBytes(t *dataset.Table, inputs int) float64 {
	if t == nil {
		return 0
	}
	bytes, values := columnBytes(t), float64(t.Len())*float64(inputs)
	if t.Block == nil && inputs > max(4*len(t.Columns), 256) { // words and many categories are stored sparsely
		return 2 * bytes
	} else if t.Block == nil {
		return bytes + 4*values
	}
	switch stored := t.Block.Values.(type) {
	case dataset.Sparse:
		return bytes + 16*float64(len(stored.Values))
	case dataset.Matrix:
		return bytes + 8*values
	}
	return bytes + values
}

func columnBytes(t *dataset.Table) (bytes float64) {
	for _, column := range t.Columns {
		bytes += 8*float64(len(column.Numbers)) + 16*float64(len(column.Text))
		for _, cell := range column.Text {
			bytes += float64(len(cell))
		}
	}
	return bytes
}

// storedBytes measures a table as a reader gives it.
func storedBytes(t *dataset.Table) float64 {
	bytes := columnBytes(t) + 8*float64(len(t.Lines))
	if t.Block == nil {
		return bytes
	}
	switch stored := t.Block.Values.(type) {
	case dataset.Sparse:
		return bytes + 8*float64(len(stored.Values)+len(stored.Start))
	case dataset.Bytes:
		return bytes + float64(len(stored.Data))
	}
	rows, cols := t.Block.Values.Dims()
	return bytes + 4*float64(rows)*float64(cols)
}
