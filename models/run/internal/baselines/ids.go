package baselines

import (
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
)

// priorRows is the penalty on an id's bias, which shrinks it as so many average rows would.
const priorRows = 4

func hasIDs(p *prep.Pipeline) bool {
	return slices.ContainsFunc(p.Features(), func(f prep.Feature) bool { return f.IDs > 0 })
}

// oneHot gives each id a column of its own, so that a linear model learns a bias for it.
func oneHot(features []prep.Feature, rows dataset.Rows) dataset.Sparse {
	n, width := rows.Dims()
	out, row := dataset.Sparse{Start: []int{0}}, make([]float32, width)
	for i := range n {
		rows.ReadRow(i, row)
		out.Cols = 0
		for j, value := range row {
			column := out.Cols
			if features[j].IDs > 0 {
				column, value = column+int(value), min(value+1, 1) // an unseen id is −1
			}
			if out.Cols += max(features[j].IDs, 1); value != 0 {
				out.Columns, out.Values = append(out.Columns, int32(column)), append(out.Values, value)
			}
		}
		out.Start = append(out.Start, len(out.Values))
	}
	return out
}
