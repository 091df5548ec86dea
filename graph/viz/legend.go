package viz

import (
	"slices"

	"github.com/strata/strata/graph/viz/internal/layout"
)

// legend explains the kinds of box and edge that a picture has.
type legend struct {
	entries []legendEntry
	w, h    int
}

type legendEntry struct {
	at   layout.Point
	text string
	box  *nodeStyle // or else
	edge edgeStyle
}

const swatchWidth, legendLine = 22, 20

// newLegend sets the entries in lines no longer than width.
func newLegend(p *picture, width int) legend {
	var l legend
	for _, c := range p.classes() {
		style := c.style()
		l.entries = append(l.entries, legendEntry{text: style.legend, box: &style})
	}
	for f := flowSaved; f <= flowTie; f++ {
		if slices.ContainsFunc(p.edges, func(e edge) bool { return e.flow == f }) {
			l.entries = append(l.entries, legendEntry{text: f.style().legend, edge: f.style()})
		}
	}
	var at layout.Point
	for i, entry := range l.entries {
		w := swatchWidth + 5 + lineFont().width(entry.text)
		if at.X+w > width {
			at = layout.Point{Y: at.Y + legendLine}
		}
		l.entries[i].at, l.w, l.h = at, max(l.w, at.X+w), at.Y+legendLine
		at.X += w + 14
	}
	return l
}

func (l legend) draw(c canvas) {
	for _, entry := range l.entries {
		x, y := entry.at.X, entry.at.Y+legendLine/2
		if entry.box != nil {
			style := *entry.box
			style.radius /= 2
			c.box(layout.Rect{X: x, Y: y - 6, W: swatchWidth, H: 12}, style)
		} else {
			c.arrow(layout.Route{Square: true, Points: []layout.Point{{X: x, Y: y}, {X: x + swatchWidth, Y: y}}}, entry.edge)
		}
		c.text(x+swatchWidth+5, y, lineFont(), mutedColor, entry.text)
	}
}
