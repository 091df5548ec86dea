package layout

import "slices"

// assignRows puts every node in a row, with short edges and none within a row.
//
// An edge between a forward and a backward node may point either way. A first
// solution only pulls its ends together, and so picks the direction.
func assignRows(g Graph) []int {
	rows := solveRows(g, nil)
	rows = solveRows(g, rows)
	used := slices.Compact(slices.Sorted(slices.Values(rows)))
	for i, row := range rows {
		rows[i], _ = slices.BinarySearch(used, row)
	}
	return rows
}

func solveRows(g Graph, earlier []int) []int {
	s := &system{variables: len(g.Nodes)}
	bands := g.Frames[len(g.Frames)-1].Band + 1
	top, bottom := make([]int, bands), make([]int, bands)
	for b := range bands {
		top[b], bottom[b] = s.variable(), s.variable()
		s.apart(top[b], bottom[b], 0, 2)
		if b > 0 {
			s.apart(bottom[b-1], top[b], 1, 2)
		}
	}
	for i := range g.Nodes {
		s.apart(top[g.band(i)], i, 0, 0)
		s.apart(i, bottom[g.band(i)], 0, 0)
	}
	for _, e := range g.Edges {
		from, to, weight := g.Nodes[e.From], g.Nodes[e.To], 1
		var down bool
		switch {
		case e.Aside:
			continue
		case g.band(e.From) != g.band(e.To):
			down = g.band(e.From) < g.band(e.To)
		case from.Backward == to.Backward:
			down, weight = !from.Backward, 3
		case earlier == nil:
			s.near(e.From, 0, e.To, 0, weight)
			continue
		default:
			down = earlier[e.From] < earlier[e.To] || (earlier[e.From] == earlier[e.To] && to.Backward)
		}
		if down {
			s.apart(e.From, e.To, 1, weight)
		} else {
			s.apart(e.To, e.From, 1, weight)
		}
	}
	return s.solve()[:len(g.Nodes)]
}
