package figure

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// mostStrips is about as many as a pointer can tell apart.
const mostStrips = 150

// hover returns SVG with a strip over the plot for each x. The text in it gives the
// curves' values there, and is for the page to show while the pointer is on the strip.
func (l Lines) hover(plot draw.Canvas, at placer, height vg.Length) string {
	var xs []float64
	for _, s := range l.Series {
		xs = append(xs, s.X...)
	}
	xs = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(xs, func(x float64) bool { return !drawable(x) }))))
	if n := len(xs); n > mostStrips {
		for i := range mostStrips {
			xs[i] = xs[i*(n-1)/(mostStrips-1)]
		}
		xs = xs[:mostStrips]
	}
	var svg strings.Builder
	left, top := plot.Min.X, height-plot.Max.Y
	for i, x := range xs {
		here, right := at(x, 1).X, plot.Max.X
		if i+1 < len(xs) {
			right = (here + at(xs[i+1], 1).X) / 2
		}
		anchor, beside := "start", here+5
		if here > plot.Center().X {
			anchor, beside = "end", here-5
		}
		fmt.Fprintf(&svg, `<g class="hover"><rect x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>`, left, top, right-left, plot.Size().Y)
		fmt.Fprintf(&svg, `<path d="M%.1f %.1fv%.1f"/><text y="%.1f" text-anchor="%s">`, here, top, plot.Size().Y, top, anchor)
		for _, line := range l.valuesAt(x) {
			fmt.Fprintf(&svg, `<tspan x="%.1f" dy="10">%s</tspan>`, beside, html.EscapeString(line))
		}
		svg.WriteString("</text></g>")
		left = right
	}
	return svg.String()
}

func (l Lines) valuesAt(x float64) []string {
	name, _, _ := strings.Cut(l.XLabel, " (") // with its unit it would run off the chart
	lines := []string{fmt.Sprintf("%s %.4g", name, x)}
	if math.Abs(x) >= 1000 {
		lines[0] = fmt.Sprintf("%s %.7g", name, x)
	}
	for _, s := range l.Series {
		if k := slices.Index(s.X, x); k >= 0 && drawable(s.Y[k]) {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %.5g", s.Name, s.Y[k])))
		}
	}
	return lines
}
