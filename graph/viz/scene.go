package viz

import (
	"fmt"
	"math"

	"github.com/strata/strata/graph/viz/internal/layout"
)

// Sizes inside boxes and frames.
const (
	boxPadX    = 11
	titleRoom  = 20
	lineHeight = 14
	asideGap   = 8

	stepHeight = 19
	stepGap    = 9
	stepPad    = 7

	frameInset      = 24 // leaves room for the page's fold sign
	frameLineHeight = 15
	foldedHeight    = 28
)

func labelFont() font { return font{size: 10} }
func lineFont() font  { return font{size: 11} }
func frameFont() font { return font{size: 13, bold: true} }

// scene is a picture with its layout.
type scene struct {
	*picture
	layout.Layout
}

func newScene(p *picture) scene {
	s := scene{picture: p}
	var g layout.Graph
	for _, e := range p.edges {
		g.Edges = append(g.Edges, layout.Edge{
			From: e.from, To: e.to, Aside: e.flow == flowTie,
			Label: e.shape, LabelWidth: labelFont().width(e.shape), TagWidth: labelFont().width(e.operand),
		})
	}
	for _, n := range p.nodes {
		w, h := s.boxSize(n)
		g.Nodes = append(g.Nodes, layout.Node{W: w, H: h, Frame: n.group, Backward: n.backward})
	}
	widenByUnits(g.Nodes, p.nodes)
	for _, group := range p.groups {
		g.Frames = append(g.Frames, group.frame())
	}
	s.Layout = layout.Layered(g)
	return s
}

func (s scene) titleFonts(n node) (title, aside font) {
	if s.level == Architecture {
		return font{13, true}, font{13, false}
	}
	return font{12, n.class.style().bold}, font{11, true}
}

func (s scene) titleWidth(n node) int {
	title, aside := s.titleFonts(n)
	if n.aside == "" {
		return title.width(n.title)
	}
	return title.width(n.title) + asideGap + aside.width(n.aside)
}

func (s scene) boxSize(n node) (w, h int) {
	w, h = s.titleWidth(n), titleRoom+len(n.lines)*lineHeight
	for _, line := range n.lines {
		w = max(w, lineFont().width(line))
	}
	for i := range n.steps {
		w = max(w, lineFont().width(n.step(i))+2*stepPad)
		h += stepHeight + stepGap
	}
	return w + 2*boxPadX, h
}

func (n node) step(i int) string { return fmt.Sprintf("%d.  %s", i+1, n.steps[i]) }

// widenByUnits lets a layer's width grow with the square root of its size, from
// the width that the longest text of a layer needs.
func widenByUnits(boxes []layout.Node, nodes []node) {
	const growth = 160
	least, most := 0, 0
	for i, n := range nodes {
		if n.units > 0 {
			least, most = max(least, boxes[i].W), max(most, n.units)
		}
	}
	for i, n := range nodes {
		if n.units > 0 {
			boxes[i].W = max(boxes[i].W, min(least, 2*growth)+int(growth*math.Sqrt(float64(n.units)/float64(most))))
		}
	}
}

func (g group) frame() layout.Frame {
	if g.name == "" {
		return layout.Frame{Band: g.band}
	}
	w := frameFont().width(g.name)
	for _, line := range g.lines {
		w = max(w, lineFont().width(line))
	}
	return layout.Frame{Band: g.band, TitleW: frameInset + w, TitleH: foldedHeight + len(g.lines)*frameLineHeight}
}
