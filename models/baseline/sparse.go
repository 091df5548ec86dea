package baseline

import (
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// narrow is the number of columns up to which dense arithmetic always wins.
const narrow = 256

// asSparse returns wide rows in sparse form if at most an eighth of their values are set.
func asSparse(rows dataset.Rows) (dataset.Sparse, bool) {
	n, cols := rows.Dims()
	if cols <= narrow {
		return dataset.Sparse{}, false
	}
	if s, ok := rows.(dataset.Sparse); ok {
		return s, true
	}
	s, row := dataset.Sparse{Cols: cols, Start: make([]int, 1, n+1)}, make([]float32, cols)
	for i := range n {
		rows.ReadRow(i, row)
		for j, v := range row {
			if v != 0 {
				s.Columns, s.Values = append(s.Columns, int32(j)), append(s.Values, v)
			}
		}
		s.Start = append(s.Start, len(s.Values))
		if 8*len(s.Values) > min(i+200, n)*cols {
			return dataset.Sparse{}, false
		}
	}
	return s, true
}

func transposeSparse(s dataset.Sparse) dataset.Sparse {
	n, cols := s.Dims()
	t := dataset.Sparse{Cols: n, Start: make([]int, cols+1)}
	for _, j := range s.Columns[s.Start[0]:s.Start[n]] {
		t.Start[j+1]++
	}
	for j := range cols {
		t.Start[j+1] += t.Start[j]
	}
	t.Columns, t.Values = make([]int32, t.Start[cols]), make([]float32, t.Start[cols])
	next := slices.Clone(t.Start)
	for i := range n {
		for k := s.Start[i]; k < s.Start[i+1]; k++ {
			j := s.Columns[k]
			t.Columns[next[j]], t.Values[next[j]] = int32(i), s.Values[k]
			next[j]++
		}
	}
	return t
}

// sparseTimes returns S B.
func sparseTimes(s dataset.Sparse, b matrix) matrix {
	n, _ := s.Dims()
	out := dataset.NewMatrix(n, b.Cols)
	kernel.Parallel(n, 64, func(first, end int) {
		for i := first; i < end; i++ {
			addRows(out.Row(i), s.Values[s.Start[i]:s.Start[i+1]], s.Columns[s.Start[i]:s.Start[i+1]], b)
		}
	})
	return out
}

// addRows adds the weighted rows of b to sum. Short rows do not repay a call each.
func addRows(sum, weights []float32, rows []int32, b matrix) {
	if len(sum) >= 8 {
		for k, row := range rows {
			kernel.AddScaled(sum, sum, weights[k], b.Row(int(row)))
		}
		return
	}
	for j := range sum {
		var total float32
		for k, row := range rows {
			total += weights[k] * b.Data[int(row)*b.Cols+j]
		}
		sum[j] += total
	}
}
