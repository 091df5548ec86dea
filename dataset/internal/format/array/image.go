package array

import (
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/raster"
)

// imageShape returns a block without values that has the rows' shape as
// images, if they are images.
func imageShape(request *format.Request, l layout, first dataset.Rows) *dataset.Block {
	if e := request.Expect; e.BlockWidth == l.width {
		return &dataset.Block{Height: e.Height, Width: e.Width, Channels: e.Channels}
	}
	sides := slices.DeleteFunc(slices.Clone(l.example), func(size int) bool { return size == 1 })
	switch _, sparse := first.(dataset.Sparse); {
	case len(sides) == 2 && min(sides[0], sides[1]) >= raster.MinSide:
		return &dataset.Block{Height: sides[0], Width: sides[1], Channels: 1}
	case len(sides) == 3 && sides[2] == 3 && min(sides[0], sides[1]) >= raster.MinSide:
		return &dataset.Block{Height: sides[0], Width: sides[1], Channels: 3}
	case len(sides) == 1 && !sparse:
		if side := raster.Square(first, 1); side > 0 {
			request.Note("took each row for an image of %dx%d", side, side)
			return &dataset.Block{Height: side, Width: side, Channels: 1}
		}
	}
	return &dataset.Block{}
}
