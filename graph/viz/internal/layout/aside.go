package layout

import "slices"

// bracketGap parts the edges that go round the side.
const bracketGap = 14

// routeAside joins two nodes straight across if they are neighbours in a row, and
// round the right of everything if both end their rows.
func (d *diagram) routeAside(l *Layout) {
	between := func(a *item, end int) bool {
		return slices.ContainsFunc(d.rows[a.row][a.position+1:end], func(it *item) bool { return it.node >= 0 })
	}
	right := func(it *item) Point {
		box := l.Nodes[it.node]
		return Point{box.Right(), box.Y + box.H/2}
	}
	var round []int
	var spans [][2]int
	for i, e := range d.Edges {
		a, b := d.items[e.From], d.items[e.To]
		if a.row == b.row && a.position > b.position {
			a, b = b, a
		}
		switch {
		case !e.Aside:
		case a.row == b.row && !between(a, b.position):
			l.Routes[i] = Route{Square: true, Points: []Point{right(a), {b.x, right(a).Y}}}
		case a.row != b.row && !between(a, len(d.rows[a.row])) && !between(b, len(d.rows[b.row])):
			round, spans = append(round, i), append(spans, [2]int{min(a.row, b.row), max(a.row, b.row)})
		}
	}
	side := l.W
	for k, lane := range lanes(spans) {
		e, x := d.Edges[round[k]], side+lane*bracketGap
		from, to := right(d.items[e.From]), right(d.items[e.To])
		l.Routes[round[k]], l.W = Route{Square: true, Points: []Point{from, {x, from.Y}, {x, to.Y}, to}}, max(l.W, x)
	}
}
