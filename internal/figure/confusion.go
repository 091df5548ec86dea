package figure

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// MostClasses is how many classes a confusion matrix shows. Of more, it shows
// those with the most mistakes.
const MostClasses = 100

// Confusion counts a classifier's answers as Counts[actual][predicted].
type Confusion struct {
	Classes []string
	Counts  [][]int
}

// Render draws the matrix, right answers in blue and wrong ones in orange. A
// cell's depth of colour is the square root of its share of the row, so that
// rare mistakes show.
func (m Confusion) Render() (Files, error) {
	totals, mistakes, longest := make([]int, len(m.Classes)), make([]int, len(m.Classes)), ""
	for i, row := range m.Counts {
		for _, count := range row {
			totals[i] += count
			if s := strconv.Itoa(count); len(s) > len(longest) {
				longest = s
			}
		}
		mistakes[i] = totals[i] - row[i]
	}
	shown := largest(mistakes, MostClasses)
	n := vg.Length(len(shown))
	cell := min(max(400/n, 7), 54, max(240/n, widthOf(longest, tickSize)+6))
	nameSize, countSize := min(tickSize, 0.8*cell), min(tickSize, tickSize*(cell-2)/widthOf(longest, tickSize), 0.7*cell)

	names, left := make([]string, len(shown)), vg.Length(0)
	for k, class := range shown {
		names[k] = fit(m.Classes[class], nameSize, 120)
		left = max(left, widthOf(names[k], nameSize))
	}
	upright, below := left <= cell-3, left
	if upright {
		below = nameSize
	}
	const label, gap = 15, 3
	left, below = left+label+gap, below+label+gap

	return vector(left+n*cell+2*margin, below+n*cell+2*margin, func(c draw.Canvas) {
		box := draw.Crop(c, left, 0, below, 0)
		centre := func(row, col int) vg.Point {
			return vg.Point{X: box.Min.X + (vg.Length(col)+0.5)*cell, Y: box.Max.Y - (vg.Length(row)+0.5)*cell}
		}
		for row, actual := range shown {
			for col, predicted := range shown {
				if count := m.Counts[actual][predicted]; count > 0 {
					paintCell(c, centre(row, col), cell, countSize, count, totals[actual], row == col)
				}
			}
			at := centre(row, row)
			write(c, names[row], nameSize, text.XRight, vg.Point{X: box.Min.X - gap, Y: at.Y}, ink)
			if upright {
				write(c, names[row], nameSize, text.XCenter, vg.Point{X: at.X, Y: box.Min.Y - gap - nameSize/2}, ink)
			} else {
				writeUpward(c, names[row], nameSize, text.XRight, vg.Point{X: at.X, Y: box.Min.Y - gap})
			}
		}
		c.SetLineStyle(draw.LineStyle{Color: color.Gray{0x80}, Width: 0.5})
		c.Stroke(box.Path())
		writeUpward(c, "Actual", labelSize, text.XCenter, vg.Point{X: c.Min.X + 4, Y: box.Center().Y})
		write(c, "Predicted", labelSize, text.XCenter, vg.Point{X: box.Center().X, Y: c.Min.Y + 4}, ink)
	})
}

func paintCell(c draw.Canvas, centre vg.Point, side, countSize vg.Length, count, total int, right bool) {
	depth, colour, countInk := math.Sqrt(float64(count)/float64(total)), colourOf(1), ink
	if right {
		colour = colourOf(0)
	}
	half := vg.Point{X: side / 2, Y: side / 2}
	c.SetColor(tint(colour, max(depth, 0.08)))
	c.Fill(vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}.Path())
	if depth > 0.7 {
		countInk = color.NRGBA{0xff, 0xff, 0xff, 0xff}
	}
	if countSize >= 5 {
		write(c, strconv.Itoa(count), countSize, text.XCenter, centre, countInk)
	}
}

func writeUpward(c draw.Canvas, s string, size vg.Length, align text.XAlignment, at vg.Point) {
	c.Push()
	defer c.Pop()
	c.Translate(at)
	c.Rotate(math.Pi / 2)
	write(c, s, size, align, vg.Point{}, ink)
}

// tint runs from white at depth 0 to the colour at depth 1.
func tint(c color.NRGBA, depth float64) color.RGBA {
	mix := func(v uint8) uint8 { return uint8(255.5 - depth*float64(255-v)) }
	return color.RGBA{mix(c.R), mix(c.G), mix(c.B), 0xff}
}
