package layout

import "slices"

// Distances in a column.
const (
	columnGap  = 28
	bracketGap = 16
	captionGap = 10
)

// Column stacks the nodes in their order, centred, each with its label above.
// Edges between neighbours are straight. The others go round the left, or round
// the right if they are Aside. It has no bands and no tags.
func Column(g Graph) Layout {
	// x is measured from the centre line until the brackets' room is known.
	l := Layout{Labels: make([][]Rect, len(g.Nodes)), Routes: make([]Route, len(g.Edges))}
	left, right := 0, 0
	for i, n := range g.Nodes {
		if i > 0 || n.LabelWidth > 0 {
			l.H += columnGap
		}
		box := Rect{-n.W / 2, l.H, n.W, n.H}
		if n.LabelWidth > 0 {
			l.Labels[i] = []Rect{{captionGap, box.Y - (columnGap+LabelHeight)/2, n.LabelWidth, LabelHeight}}
			right = max(right, l.Labels[i][0].Right())
		}
		l.Nodes, l.H = append(l.Nodes, box), box.Bottom()
		left, right = min(left, box.X), max(right, box.Right())
	}

	var skips, asides []int
	for i, e := range g.Edges {
		from, to := l.Nodes[e.From], l.Nodes[e.To]
		switch {
		case e.Aside:
			asides = append(asides, i)
		case e.To == e.From+1:
			l.Routes[i].Points = []Point{{0, from.Bottom()}, {0, to.Y}}
		case e.To == e.From-1 && !slices.Contains(g.Edges, Edge{From: e.To, To: e.From}):
			l.Routes[i].Points = []Point{{0, from.Y}, {0, to.Bottom()}}
		default:
			skips = append(skips, i)
		}
	}
	left = l.brackets(g, skips, left, -bracketGap)
	right = l.brackets(g, asides, right, bracketGap)

	l.W = right - left
	for i := range l.Nodes {
		l.Nodes[i].X -= left
		for k := range l.Labels[i] {
			l.Labels[i][k].X -= left
		}
	}
	for _, route := range l.Routes {
		for k := range route.Points {
			route.Points[k].X -= left
		}
	}
	return l
}

// brackets routes edges round one side, a step further out for each lane, and
// returns the outermost x.
func (l *Layout) brackets(g Graph, edges []int, x, step int) int {
	var spans [][2]int
	leaves, arrives := map[int]bool{}, map[int]bool{}
	for _, i := range edges {
		e := g.Edges[i]
		spans = append(spans, [2]int{min(e.From, e.To), max(e.From, e.To)})
		leaves[e.From], arrives[e.To] = true, true
	}
	end := func(node, shift int) Point {
		box := l.Nodes[node]
		p := Point{box.X, box.Y + box.H/2}
		if step > 0 {
			p.X = box.Right()
		}
		if leaves[node] && arrives[node] {
			p.Y += shift
		}
		return p
	}
	outermost := 0
	for k, lane := range lanes(spans) {
		from, to := end(g.Edges[edges[k]].From, 5), end(g.Edges[edges[k]].To, -5)
		l.Routes[edges[k]] = Route{Square: true, Points: []Point{from, {x + lane*step, from.Y}, {x + lane*step, to.Y}, to}}
		outermost = max(outermost, lane)
	}
	return x + outermost*step
}
