// Package raster recognises square images among rows that have no shape.
package raster

import (
	"math"

	"github.com/strata/strata/dataset"
)

// MinSide is the side of the smallest image that is recognised, and Rows is how many rows are looked at.
const MinSide, Rows = 8, 100

// Side returns the side of the square images of so many channels that have this width, or 0.
func Side(width, channels int) int {
	if side := int(math.Sqrt(float64(width / channels))); side >= MinSide && side*side*channels == width {
		return side
	}
	return 0
}

// Square returns the side of the images that the rows are, or 0. In an image, a value is
// about as close to the one a whole side further on as to its neighbour, and far from the
// one half a side on. A smooth curve fails, since its differences only grow with distance.
func Square(rows dataset.Rows, channels int) int {
	count, width := rows.Dims()
	side := Side(width, channels)
	if side == 0 {
		return 0
	}
	row := make([]float32, width)
	var beside, below, apart, planar float64
	for i := range min(count, Rows) {
		rows.ReadRow(i, row)
		for j, value := range row[:width-side*channels] {
			beside += math.Abs(float64(value - row[j+channels]))
			below += math.Abs(float64(value - row[j+side*channels]))
			apart += math.Abs(float64(value - row[j+side/2*channels]))
			planar += math.Abs(float64(value - row[j+side])) // the one below, if each channel stood by itself
		}
	}
	if max(beside, below) < 0.75*apart && below <= planar {
		return side
	}
	return 0
}
