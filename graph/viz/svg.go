package viz

import (
	"bytes"
	"html"
	"slices"

	"github.com/strata/strata/graph/viz/internal/layout"
)

const margin = 16

func writeSVG(out *bytes.Buffer, p *picture) {
	c, s := canvas{out}, newScene(p)
	heading, subheading := font{size: 16, bold: true}, font{size: 12}
	width := max(s.W, heading.width(p.title), subheading.width(p.subtitle), 400)
	key := newLegend(p, width)
	subtitleY := margin + 7
	if p.title != "" {
		subtitleY += 21
	}
	top := subtitleY + 20
	legendY := top + s.H + margin
	w, h := width+2*margin, legendY+key.h+margin/2

	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d" font-family="%s" role="img">`+"\n", w, h, w, h, fontFamily)
	c.printf("<title>%s</title>\n", html.EscapeString(joinPresent(" · ", p.title, p.subtitle)))
	c.printf(`<rect width="%d" height="%d" fill="#ffffff"/>`+"\n", w, h)
	c.text(margin, margin+7, heading, inkColor, p.title)
	c.text(margin, subtitleY, subheading, mutedColor, p.subtitle)
	c.printf("\n"+`<g transform="translate(%d %d)">`+"\n", margin+(width-s.W)/2, top)
	s.draw(c)
	c.printf("</g>\n"+`<g transform="translate(%d %d)">`, margin, legendY)
	key.draw(c)
	c.printf("</g>\n</svg>\n")
}

// draw writes the frames, the edges and the nodes, each in the order of the
// picture, which is how the page's script tells them apart.
func (s scene) draw(c canvas) {
	for i, g := range s.groups {
		c.printf(`<g class="group">`)
		if frame := s.Frames[i]; g.name != "" {
			c.box(frame, nodeStyle{fill: groupFill, stroke: groupStroke, radius: 8})
			c.text(frame.X+frameInset, frame.Y+foldedHeight/2, frameFont(), inkColor, g.name)
			for k, line := range g.lines {
				c.text(frame.X+frameInset, frame.Y+foldedHeight/2+(k+1)*frameLineHeight+1, lineFont(), mutedColor, line)
			}
		}
		c.printf("</g>\n")
	}
	for _, i := range s.paintOrder() {
		c.printf(`<g class="edge">`)
		c.arrow(s.Routes[i], s.edges[i].flow.style())
		c.printf("</g>\n")
	}
	// The texts beside a node's edges go with the node, and so vanish when it is folded away.
	type remark struct {
		at          layout.Rect
		color, text string
	}
	remarks := make([][]remark, len(s.nodes))
	for i, e := range s.edges {
		remarks[e.from] = appendNew(remarks[e.from], remark{s.Routes[i].Label, mutedColor, e.shape})
		remarks[e.to] = append(remarks[e.to], remark{s.Routes[i].Tag, inkColor, e.operand})
	}
	for i, n := range s.nodes {
		c.printf(`<g class="node %s"><title>%s</title>`, n.class.style().key, html.EscapeString(n.tooltip()))
		s.drawNode(c, n, s.Nodes[i])
		for _, r := range remarks[i] {
			c.text(r.at.X, r.at.Y+r.at.H/2, labelFont(), r.color, r.text)
		}
		c.printf("</g>\n")
	}
}

// paintOrder puts the pale edges below the others, which may share their way.
// It leaves out the ties that found none.
func (s scene) paintOrder() []int {
	var pale, strong []int
	for i, e := range s.edges {
		if e.flow == flowSaved {
			pale = append(pale, i)
		} else if s.Routes[i].Points != nil {
			strong = append(strong, i)
		}
	}
	return slices.Concat(pale, strong)
}

func (s scene) drawNode(c canvas, n node, box layout.Rect) {
	style := n.class.style()
	c.box(box, style)
	if n.share > 0 {
		inset := max(3, style.radius)
		c.printf(`<path class="share" d="M%d %dh%d" stroke="%s" stroke-width="3"/>`,
			box.X+inset, box.Bottom()-3, max(1, int(n.share*float64(box.W-2*inset))), heatColor)
	}
	title, aside := s.titleFonts(n)
	x, y := box.X+(box.W-s.titleWidth(n))/2, box.Y+titleRoom/2
	c.text(x, y, title, inkColor, n.title)
	c.text(x+title.width(n.title)+asideGap, y, aside, inkColor, n.aside)
	for _, line := range n.lines {
		y += lineHeight
		c.text(box.X+(box.W-lineFont().width(line))/2, y, lineFont(), mutedColor, line)
	}
	step := layout.Rect{X: box.X + boxPadX, Y: y + titleRoom/2, W: box.W - 2*boxPadX, H: stepHeight}
	for i := range n.steps {
		if middle := box.X + box.W/2; i > 0 {
			c.arrow(layout.Route{Points: []layout.Point{{X: middle, Y: step.Y - stepGap}, {X: middle, Y: step.Y}}}, edgeStyle{stroke: style.stroke})
		}
		c.box(step, nodeStyle{fill: "#ffffff", stroke: groupStroke, radius: 4})
		c.text(step.X+stepPad, step.Y+step.H/2, lineFont(), inkColor, n.step(i))
		step.Y += stepHeight + stepGap
	}
}

func (n node) tooltip() string {
	lines := make([]string, len(n.details))
	for i, d := range n.details {
		lines[i] = d.Name + ": " + d.Value
	}
	return joinPresent("\n", lines...)
}
