package task

import (
	"context"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models"
)

// Detect applies a detector in small batches. It holds hundreds of values for each input, and gains nothing from larger ones.
func Detect(ctx context.Context, m *models.Model, output string, rows dataset.Set) (out dataset.Matrix, err error) {
	size := min(max(1<<14/max(rows.Widths()[dataset.Input], 1), 8), 128)
	for first := 0; first < rows.Len(); first += size {
		indices, batch := make([]int, min(size, rows.Len()-first)), dataset.Set{}
		for i := range indices {
			indices[i] = first + i
		}
		for field, all := range rows {
			batch[field] = dataset.Select(all, indices)
		}
		part, err := m.ApplyContext(ctx, output, batch)
		if err != nil {
			return dataset.Matrix{}, err
		} else if first == 0 {
			out = dataset.NewMatrix(rows.Len(), part.Cols)
		}
		copy(out.Data[first*out.Cols:], part.Data)
	}
	return out, nil
}
