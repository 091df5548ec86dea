package prep

import "github.com/strata/strata/dataset"

// view is some rows of a block. Unlike dataset.Select it shows how they are
// stored, so that bytes can stay bytes and sparse rows sparse.
type view struct {
	stored dataset.Rows
	// indices is nil for all rows.
	indices []int
}

func viewOf(values dataset.Rows) view {
	if v, ok := values.(view); ok {
		return v
	}
	return view{stored: values}
}

// Dims implements dataset.Rows.
func (v view) Dims() (rows, cols int) {
	if rows, cols = v.stored.Dims(); v.indices != nil {
		rows = len(v.indices)
	}
	return rows, cols
}

// ReadRow implements dataset.Rows.
func (v view) ReadRow(i int, dst []float32) { v.stored.ReadRow(v.index(i), dst) }

func (v view) index(i int) int {
	if v.indices == nil {
		return i
	}
	return v.indices[i]
}

// of returns the same rows of another store.
func (v view) of(stored dataset.Rows) dataset.Rows {
	if v.indices == nil {
		return stored
	}
	return dataset.Select(stored, v.indices)
}

// scan calls visit with each row until it returns false. A sparse row comes as
// its entries and their columns; for a dense one, columns is nil.
func (v view) scan(visit func(i int, values []float32, columns []int32) bool) {
	rows, cols := v.Dims()
	var values []float32
	var columns []int32
	for i := range rows {
		switch at := v.index(i); stored := v.stored.(type) {
		case dataset.Matrix:
			values = stored.Row(at)
		case dataset.Sparse:
			first, end := stored.Start[at], stored.Start[at+1]
			values, columns = stored.Values[first:end], stored.Columns[first:end]
		default:
			if values == nil {
				values = make([]float32, cols)
			}
			stored.ReadRow(at, values)
		}
		if !visit(i, values, columns) {
			return
		}
	}
}

// columnOf returns the column of the k-th value that scan gave.
func columnOf(columns []int32, k int) int {
	if columns == nil {
		return k
	}
	return int(columns[k])
}

func (v view) column(j int) []float64 {
	rows, _ := v.Dims()
	column := make([]float64, rows)
	v.scan(func(i int, values []float32, columns []int32) bool {
		if columns == nil && j < len(values) {
			column[i] = float64(values[j])
		}
		for k, at := range columns {
			if int(at) == j {
				column[i] = float64(values[k])
			}
		}
		return true
	})
	return column
}

// spread returns the table with its block as numbered columns, in front of the others.
func spread(t *dataset.Table) *dataset.Table {
	s, rows := *t, t.Len()
	s.Block, s.Columns, s.NoHeader = nil, nil, true
	for _, name := range numbered(blockWidth(t)) {
		s.Columns = append(s.Columns, dataset.Column{Name: name, Numbers: make([]float64, rows)})
	}
	viewOf(t.Block.Values).scan(func(i int, values []float32, columns []int32) bool {
		for k, x := range values {
			s.Columns[columnOf(columns, k)].Numbers[i] = float64(x)
		}
		return true
	})
	s.Columns = append(s.Columns, t.Columns...)
	return &s
}
