package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Histogram overlays the distributions of groups of values, each as shares of
// its own size. Positive values with a long tail get a logarithmic axis.
type Histogram struct {
	XLabel   string
	Groups   []Group
	Mark     float64 // where a vertical line stands
	MarkName string  // empty for no line
}

// Group is a named set of values.
type Group struct {
	Name   string
	Values []float64
}

// Render draws the chart.
func (h Histogram) Render() (Files, error) {
	ch := chart{x: axis{label: h.XLabel}, y: axis{label: "Share of the group's rows (%)"}, width: 330, height: 200}
	var all []float64
	for i, g := range h.Groups {
		all = append(all, g.Values...)
		ch.legend = append(ch.legend, key{name: g.Name, fill: colourOf(i)})
	}
	if all = slices.DeleteFunc(all, func(v float64) bool { return !drawable(v) }); len(all) == 0 {
		return ch.render()
	}
	slices.Sort(all)
	ch.x.include(all[0], all[len(all)-1])
	markPen, marked := draw.LineStyle{Color: ink, Width: 1, Dashes: []vg.Length{3, 2}}, h.MarkName != "" && drawable(h.Mark)
	if marked {
		ch.x.include(h.Mark)
		ch.legend = append(ch.legend, key{name: h.MarkName, line: markPen})
	}
	ch.x.log = ch.x.low > 1e-150 && ch.x.high > 10*all[len(all)/2]

	edges := binEdges(ch.x, min(max(int(math.Sqrt(float64(len(all)))), 10), 60))
	shares := make([][]float64, len(h.Groups))
	for i, g := range h.Groups {
		shares[i] = binShares(g.Values, edges)
		ch.y.include(0, slices.Max(shares[i]))
	}
	ch.paint = func(c draw.Canvas, at placer) {
		for i := range shares {
			outline := []vg.Point{at(edges[0], 0)}
			for b, share := range shares[i] {
				outline = append(outline, at(edges[b], share), at(edges[b+1], share))
			}
			outline = append(outline, at(edges[len(edges)-1], 0))
			c.FillPolygon(faded(colourOf(i), 0.35), outline)
			c.StrokeLines(draw.LineStyle{Color: colourOf(i), Width: 0.8}, outline)
		}
		if marked {
			c.StrokeLines(markPen, []vg.Point{at(h.Mark, 0), at(h.Mark, ch.y.high)})
		}
	}
	return ch.render()
}

func binEdges(a axis, bins int) []float64 {
	low, high := a.span()
	edges := make([]float64, bins+1)
	for b := range edges {
		t := float64(b) / float64(bins)
		if edges[b] = low + t*(high-low); a.log {
			edges[b] = low * math.Pow(high/low, t)
		}
	}
	return edges
}

// binShares returns the percentage of the values between each two edges.
func binShares(values, edges []float64) []float64 {
	shares := make([]float64, len(edges)-1)
	for _, v := range values {
		if above, _ := slices.BinarySearch(edges, v); above > 0 && above < len(edges) {
			shares[above-1] += 100 / float64(len(values))
		}
	}
	return shares
}
