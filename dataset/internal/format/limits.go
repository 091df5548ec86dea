package format

import "fmt"

// The limits that docs/formats.md states. Below them, too, memory is taken as
// data arrives, and never on the word of a header.
const (
	MaxLineBytes  = 64 << 20 // a line, a quoted cell, or one file of a folder
	MaxColumns    = 100_000  // named columns
	MaxBlockWidth = 1 << 24  // values in one row of an array or image
	MaxValues     = 1 << 40  // values in an array
	MaxDimensions = 8
	MaxEmptyRows  = 1 << 20 // rows of a sparse matrix beyond its number of entries
	MaxPixels     = 1 << 27 // of an image before it is scaled
	MaxNesting    = 32
	MaxFiles      = 1 << 24 // in a folder or archive
	MaxPathBytes  = 4096
	MaxImageBytes = 16 << 30 // of the images in one run, after scaling
	MaxParts      = 10_000   // arrays in one file

	// Compressed data may expand to FreeExpansion bytes, and beyond that to
	// MaxExpansion times its own size.
	FreeExpansion = 1 << 30
	MaxExpansion  = 200
)

// ExpansionLimit returns the most bytes that compressed bytes may expand to.
func ExpansionLimit(compressed int64) int64 { return max(FreeExpansion, MaxExpansion*compressed) }

// CheckExpansion refuses compressed data that expands past the limit.
func CheckExpansion(compressed int64, expanded uint64) error {
	if expanded > uint64(ExpansionLimit(compressed)) {
		return fmt.Errorf("%d compressed bytes expand to more than the limit of %d GiB and %d times their size; store the data uncompressed",
			compressed, FreeExpansion>>30, MaxExpansion)
	}
	return nil
}

// CheckBlockWidth refuses rows of more values than the limit.
func CheckBlockWidth(width int) error {
	if width > MaxBlockWidth {
		return fmt.Errorf("a row has %d values, and the limit is %d", width, MaxBlockWidth)
	}
	return nil
}

// CheckColumns refuses more named columns than the limit.
func CheckColumns(count int) error {
	if count > MaxColumns {
		return fmt.Errorf("has more columns than the limit of %d", MaxColumns)
	}
	return nil
}

// BeyondRange is the error for a value of a block that is infinite as a
// float32. Its row and column count from 0.
func BeyondRange(row, column int, value float64) error {
	return fmt.Errorf("row %d, column %d holds %g, which is beyond the range of float32; NaN marks a missing value", row+1, column+1, value)
}
