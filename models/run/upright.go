package run

import (
	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/report"
)

// setUpright turns a report's images where the file stores them sideways.
func setUpright(s *report.Samples, t *dataset.Table) {
	if t.Block == nil || !t.Block.Sideways || s.Image.Height == 0 {
		return
	}
	for _, images := range []*dataset.Matrix{&s.Filters, &s.Originals, &s.Reconstructions, &s.Generated} {
		*images = dataset.Dense(transposedImages{*images, s.Image.Height})
	}
	if s.Codes.Images != nil {
		s.Codes.Images = transposedImages{s.Codes.Images, s.Image.Height}
	}
}

type transposedImages struct {
	dataset.Rows
	side int
}

func (t transposedImages) ReadRow(i int, dst []float32) {
	t.Rows.ReadRow(i, dst)
	for y := range t.side {
		for x := range y {
			dst[y*t.side+x], dst[x*t.side+y] = dst[x*t.side+y], dst[y*t.side+x]
		}
	}
}
