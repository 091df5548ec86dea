package array

import (
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
)

// minSide is the side of the smallest image that is recognised.
const minSide = 8

// imageShape returns a block without values that has the rows' shape as
// images, if they are images.
func imageShape(request *format.Request, l layout, first dataset.Rows) *dataset.Block {
	if e := request.Expect; e.BlockWidth == l.width {
		return &dataset.Block{Height: e.Height, Width: e.Width, Channels: e.Channels}
	}
	sides := slices.DeleteFunc(slices.Clone(l.example), func(size int) bool { return size == 1 })
	switch _, sparse := first.(dataset.Sparse); {
	case len(sides) == 2 && min(sides[0], sides[1]) >= minSide:
		return &dataset.Block{Height: sides[0], Width: sides[1], Channels: 1}
	case len(sides) == 3 && sides[2] == 3 && min(sides[0], sides[1]) >= minSide:
		return &dataset.Block{Height: sides[0], Width: sides[1], Channels: 3}
	case len(sides) == 1 && !sparse:
		if side := int(math.Sqrt(float64(l.width))); side >= minSide && side*side == l.width && isSquareImage(first, side) {
			request.Note("took each row for an image of %dx%d", side, side)
			return &dataset.Block{Height: side, Width: side, Channels: 1}
		}
	}
	return &dataset.Block{}
}

// isSquareImage reports whether a value is about as close to the one a whole
// side further on as to its neighbour, and far from the one half a side on.
// A smooth curve fails, since its differences only grow with distance.
func isSquareImage(rows dataset.Rows, side int) bool {
	count, width := rows.Dims()
	row := make([]float32, width)
	var beside, below, apart float64
	for i := range min(count, 100) {
		rows.ReadRow(i, row)
		for j, value := range row[:width-side] {
			beside += math.Abs(float64(value - row[j+1]))
			below += math.Abs(float64(value - row[j+side]))
			apart += math.Abs(float64(value - row[j+side/2]))
		}
	}
	return max(beside, below) < 0.75*apart
}
