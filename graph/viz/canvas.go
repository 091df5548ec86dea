package viz

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"github.com/strata/strata/graph/viz/internal/layout"
)

// canvas writes SVG shapes. It uses no style sheet and no ids, so a picture can
// be pasted into any page or drawing program.
type canvas struct{ *bytes.Buffer }

func (c canvas) printf(format string, args ...any) { fmt.Fprintf(c.Buffer, format, args...) }

// text writes one line that starts at x and is centred on y.
func (c canvas) text(x, y int, f font, color, text string) {
	if f.width(text) == 0 {
		return
	}
	weight := ""
	if f.bold {
		weight = ` font-weight="bold"`
	}
	c.printf(`<text x="%d" y="%d" font-size="%d"%s fill="%s" textLength="%d" lengthAdjust="spacingAndGlyphs" xml:space="preserve">%s</text>`,
		x, y+(f.size*35+50)/100, f.size, weight, color, f.width(text), html.EscapeString(text))
}

func (c canvas) box(r layout.Rect, style nodeStyle) {
	outline := ""
	if style.dashed {
		outline = ` stroke-dasharray="4 2"`
	}
	if style.bold {
		outline += ` stroke-width="1.8"`
	}
	c.printf(`<rect x="%d" y="%d" width="%d" height="%d" rx="%d" fill="%s" stroke="%s"%s/>`,
		r.X, r.Y, r.W, r.H, min(style.radius, r.H/2), style.fill, style.stroke, outline)
}

// arrow draws a route. A dashed one is a tie, and has no direction.
func (c canvas) arrow(route layout.Route, style edgeStyle) {
	path, outline := curvedPath(route.Points), ""
	if route.Square {
		path = squarePath(route.Points)
	}
	if style.dashed {
		outline = ` stroke-dasharray="5 3"`
	}
	c.printf(`<path d="%s" fill="none" stroke="%s" stroke-width="1.2"%s/>`, path, style.stroke, outline)
	if !style.dashed {
		const length, halfWidth = 7, 3
		tip := route.Points[len(route.Points)-1]
		base := towards(tip, route.Points[len(route.Points)-2], length)
		dx, dy := halfWidth*sign(tip.Y-base.Y), halfWidth*sign(tip.X-base.X)
		c.printf(`<polygon points="%d,%d %d,%d %d,%d" fill="%s"/>`, tip.X, tip.Y, base.X-dx, base.Y-dy, base.X+dx, base.Y+dy, style.stroke)
	}
}

func curvedPath(points []layout.Point) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", points[0].X, points[0].Y)
	for i, to := range points[1:] {
		if from := points[i]; from.X == to.X {
			fmt.Fprintf(&path, "V%d", to.Y)
		} else {
			middle := (from.Y + to.Y) / 2
			fmt.Fprintf(&path, "C%d %d %d %d %d %d", from.X, middle, to.X, middle, to.X, to.Y)
		}
	}
	return path.String()
}

func squarePath(points []layout.Point) string {
	const radius = 7
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", points[0].X, points[0].Y)
	last := len(points) - 1
	for i := 1; i < last; i++ {
		corner := points[i]
		before, after := towards(corner, points[i-1], radius), towards(corner, points[i+1], radius)
		fmt.Fprintf(&path, "L%d %dQ%d %d %d %d", before.X, before.Y, corner.X, corner.Y, after.X, after.Y)
	}
	fmt.Fprintf(&path, "L%d %d", points[last].X, points[last].Y)
	return path.String()
}

// towards goes some way along a horizontal or vertical line.
func towards(from, to layout.Point, distance int) layout.Point {
	return layout.Point{X: from.X + distance*sign(to.X-from.X), Y: from.Y + distance*sign(to.Y-from.Y)}
}

func sign(n int) int { return max(-1, min(1, n)) }
