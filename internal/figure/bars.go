package figure

import (
	"math"
	"strconv"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars has a named bar for each value, from the top down. A negative value has only its number.
type Bars struct {
	Label  string
	Names  []string
	Values []float64
}

// Render draws the chart.
func (b Bars) Render() (Files, error) {
	const width, pitch, gap, numbers, below = 330, 13, 4, 40, 16
	names, left, longest := make([]string, len(b.Names)), vg.Length(0), math.SmallestNonzeroFloat64
	for i, name := range b.Names {
		names[i] = fit(name, tickSize, 130)
		if left = max(left, widthOf(names[i], tickSize)+gap); drawable(b.Values[i]) {
			longest = max(longest, b.Values[i])
		}
	}
	return vector(width, vg.Length(len(names))*pitch+below+2*margin, func(c draw.Canvas) {
		room := c.Max.X - c.Min.X - left - numbers
		for i, value := range b.Values {
			start := vg.Point{X: c.Min.X + left, Y: c.Max.Y - (vg.Length(i)+0.5)*pitch}
			end := start
			if drawable(value) && value > 0 {
				end.X += room * vg.Length(value/longest)
				c.SetColor(colourOf(0))
				c.Fill(vg.Rectangle{Min: start.Sub(vg.Point{Y: 0.35 * pitch}), Max: end.Add(vg.Point{Y: 0.35 * pitch})}.Path())
			}
			write(c, names[i], tickSize, text.XRight, start.Sub(vg.Point{X: gap}), ink)
			write(c, strconv.FormatFloat(value, 'g', 2, 64), tickSize, text.XLeft, end.Add(vg.Point{X: gap}), ink)
		}
		write(c, b.Label, labelSize, text.XCenter, vg.Point{X: c.Min.X + left + room/2, Y: c.Min.Y + 4}, ink)
	})
}
