package figure

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// Shape is an image's. Values run along the channels, then the width, then the height.
type Shape struct{ Height, Width, Channels int }

// Size returns the number of values in an image. No channels means one.
func (s Shape) Size() int { return s.Height * s.Width * max(s.Channels, 1) }

// Tile is an image's values, and those that show as black and as white.
type Tile struct {
	Values       []float32
	Black, White float32
}

// Levels returns the values to show as black and white: 0 and 1 where those hold
// everything, and else the extremes but for the outermost thousandths.
func Levels(values []float32) (black, white float32) {
	if !slices.ContainsFunc(values, func(v float32) bool { return v < 0 || v > 1 }) {
		return 0, 1
	}
	var sample []float32
	for i := 0; i < len(values); i += len(values)/20000*2 + 1 {
		if drawable(float64(values[i])) {
			sample = append(sample, values[i])
		}
	}
	if len(sample) == 0 {
		return 0, 1
	}
	slices.Sort(sample)
	return sample[len(sample)/1000], sample[len(sample)-1-len(sample)/1000]
}

// level maps a value to [0, 1], and NaN to 0.
func (t Tile) level(i int) float64 {
	if t.White == t.Black {
		return 0.5
	}
	if v := float64((t.Values[i] - t.Black) / (t.White - t.Black)); v > 0 {
		return min(v, 1)
	}
	return 0
}

// colour reads three or more channels as red, green and blue, and fewer as grey.
func (t Tile) colour(s Shape, x, y int) color.RGBA {
	i := (y*s.Width + x) * max(s.Channels, 1)
	byteAt := func(i int) uint8 { return uint8(255*t.level(i) + 0.5) }
	if s.Channels >= 3 {
		return color.RGBA{byteAt(i), byteAt(i + 1), byteAt(i + 2), 0xff}
	}
	grey := byteAt(i)
	return color.RGBA{grey, grey, grey, 0xff}
}

// Sheet is a grid of images. A tile without values leaves its place empty.
type Sheet struct {
	Shape   Shape
	Columns int
	Tiles   []Tile
	Paired  bool // sets every two rows apart from the next two
}

// Render draws the sheet. Small images are enlarged by a whole factor, so that
// their pixels stay sharp in print.
func (s Sheet) Render() (Files, error) {
	const longestSide = 84
	longest := max(s.Shape.Width, s.Shape.Height)
	gap := min(max(3, longestSide/2/longest), 14) // filters have large pixels, which would run into each other
	size := s.Shape.scaled(max(longestSide/longest*longest, min(longest, 2*longestSide)))
	corner := func(i int) image.Point {
		row := i / s.Columns
		at := image.Pt(i%s.Columns*(size.X+gap), row*(size.Y+gap))
		if s.Paired {
			at.Y += row / 2 * 4 * gap
		}
		return at
	}
	bounds := image.Rect(0, 0, corner(min(s.Columns, len(s.Tiles))-1).X+size.X, corner(len(s.Tiles)-1).Y+size.Y)
	var sheet draw.Image = image.NewGray(bounds)
	if s.Shape.Channels >= 3 {
		sheet = image.NewRGBA(bounds)
	}
	draw.Draw(sheet, bounds, image.White, image.Point{}, draw.Src)
	picture := image.NewRGBA(image.Rectangle{Max: size})
	for i, tile := range s.Tiles {
		if tile.Values != nil {
			s.Shape.paint(picture, picture.Rect, func(x, y int) color.RGBA { return tile.colour(s.Shape, x, y) })
			draw.Draw(sheet, picture.Rect.Add(corner(i)), picture, image.Point{}, draw.Src)
		}
	}
	encoded, err := encodePNG(sheet)
	return Files{".png": encoded}, err
}

// scaled returns the image's size when its longer side has the given length.
func (s Shape) scaled(side int) image.Point {
	longest := max(s.Width, s.Height)
	return image.Pt(max(s.Width*side/longest, 1), max(s.Height*side/longest, 1))
}

// paint fills a box with the nearest pixels of an image of this shape.
func (s Shape) paint(dst *image.RGBA, box image.Rectangle, pixel func(x, y int) color.RGBA) {
	for y := range box.Dy() {
		for x := range box.Dx() {
			dst.SetRGBA(box.Min.X+x, box.Min.Y+y, pixel(x*s.Width/box.Dx(), y*s.Height/box.Dy()))
		}
	}
}
