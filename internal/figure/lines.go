package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lines is a chart of curves. Its Y axis is logarithmic where the values are
// positive and span more than a factor of 30.
type Lines struct {
	Title, XLabel, YLabel string
	LogX                  bool // honoured where all X are positive
	LinearY               bool // keeps the Y axis linear
	Series                []Series
}

// Series is one curve. A value that is not finite leaves a gap.
type Series struct {
	Name   string // for the legend, unless empty
	Style  int    // picks the colour and the dashes; 0 takes the curve's position, from 1
	X, Y   []float64
	Spread []float64 // optional: half the height of a band around Y
}

// Render draws the chart.
func (l Lines) Render() (Files, error) {
	files, _, err := l.RenderWithHover()
	return files, err
}

// RenderWithHover also returns elements of the class "hover", for a page to add to the SVG.
func (l Lines) RenderWithHover() (files Files, hover string, err error) {
	ch := chart{title: l.Title, width: columnWidth, height: 200}
	ch.x, ch.y = axis{label: l.XLabel, whole: true}, axis{label: l.YLabel}
	for i, s := range l.Series {
		for k, x := range s.X {
			ch.x.include(x)
			ch.x.whole = ch.x.whole && x == math.Trunc(x)
			ch.y.include(s.Y[k])
		}
		if s.Name != "" {
			ch.legend = append(ch.legend, key{name: s.Name, line: s.pen(i)})
		}
	}
	ch.x.log = l.LogX && ch.x.low > 0
	ch.y.log = !l.LinearY && ch.y.low > 1e-150 && ch.y.high > 30*ch.y.low
	floor := math.Inf(-1)
	if ch.y.log {
		floor = ch.y.low / 2
	}
	for _, s := range l.Series {
		for k := range s.Spread {
			ch.y.include(s.band(k, floor))
		}
	}
	ch.paint = func(c draw.Canvas, at placer) {
		for i, s := range l.Series {
			s.paint(c, at, i, floor)
		}
		if hover == "" { // it paints once for each format
			hover = l.hover(c, at, ch.height+ch.legend.height(ch.width-2*margin))
		}
	}
	files, err = ch.render()
	return files, hover, err
}

func (s Series) style(position int) int {
	if s.Style > 0 {
		return s.Style - 1
	}
	return position
}

// pen varies the dashes with the colour, so that curves differ in grey print too.
func (s Series) pen(position int) draw.LineStyle {
	i := s.style(position)
	return draw.LineStyle{Color: colourOf(i), Width: 1.2, Dashes: [][]vg.Length{nil, {4, 1.5}, {1.2, 1.2}, {5, 1.2, 1.2, 1.2}}[i%4]}
}

func (s Series) band(k int, floor float64) (low, high float64) {
	if s.Spread == nil || !drawable(s.Spread[k]) {
		return s.Y[k], s.Y[k]
	}
	return max(s.Y[k]-s.Spread[k], floor), s.Y[k] + s.Spread[k]
}

func (s Series) paint(c draw.Canvas, at placer, position int, floor float64) {
	colour := colourOf(s.style(position))
	for k := 0; k < len(s.X); k++ {
		var curve, lower, upper []vg.Point
		for ; k < len(s.X) && drawable(s.X[k]) && drawable(s.Y[k]); k++ {
			low, high := s.band(k, floor)
			curve = append(curve, at(s.X[k], s.Y[k]))
			lower, upper = append(lower, at(s.X[k], low)), append(upper, at(s.X[k], high))
		}
		if s.Spread != nil {
			slices.Reverse(upper)
			c.FillPolygon(faded(colour, 0.18), append(lower, upper...))
		}
		if len(curve) > 1 {
			c.StrokeLines(s.pen(position), curve)
		}
		if len(curve) == 1 || len(curve) > 0 && len(s.X) <= 12 {
			var dots vg.Path
			for _, point := range curve {
				addMark(&dots, 0, point, 1.8)
			}
			c.SetColor(colour)
			c.Fill(dots)
		}
	}
}
