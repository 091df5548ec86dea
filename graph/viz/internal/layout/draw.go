package layout

// Vertical distances.
const (
	// stub is the upright end of an edge, which holds the arrowhead.
	stub = 8
	// labelRoom is the same where there is a label beside it.
	labelRoom = LabelHeight + 3
	frameRoom = 5
	// The room between rows grows with the widest bend, up to a limit.
	leastBend, mostBend = 4, 56
)

// extent is a row's heights. Edges are upright from top to bottom, and the
// nodes are centred on middle.
type extent struct{ top, middle, bottom int }

func (e extent) at(s side) int {
	if s == top {
		return e.top
	}
	return e.bottom
}

func (d *diagram) draw(left, right int) Layout {
	extents, frames := d.stackRows(left, right)
	l := Layout{W: right, H: extents[len(extents)-1].bottom, Frames: frames, Labels: make([][]Rect, len(d.Nodes))}
	for _, row := range d.rows {
		l.W = max(l.W, row[len(row)-1].x)
	}
	for i, it := range d.items {
		height := d.Nodes[i].H
		l.Nodes = append(l.Nodes, Rect{it.x, extents[it.row].middle - height/2, it.width, height})
		for _, s := range []side{top, bottom} {
			if p := d.exits[exit{i, s}]; p != nil && p.labelWidth > 0 {
				l.Labels[i] = append(l.Labels[i], p.label(l.Nodes[i]))
			}
		}
	}
	for i, p := range d.paths {
		from, to := l.Nodes[d.Edges[i].From], l.Nodes[d.Edges[i].To]
		points := []Point{p.tail.on(from), {p.tail.x(), extents[p.tail.item.row].at(p.tail.side)}}
		for _, it := range p.through {
			points = append(points, Point{it.x, extents[it.row].at(p.head.side)}, Point{it.x, extents[it.row].at(p.tail.side)})
		}
		points = append(points, Point{p.head.x(), extents[p.head.item.row].at(p.head.side)}, p.head.on(to))
		route := Route{Points: straightened(points)}
		if p.head.labelWidth > 0 {
			route.Tag = p.head.label(to)
		}
		l.Routes = append(l.Routes, route)
	}
	return l
}

func (d *diagram) stackRows(left, right int) ([]extent, []Rect) {
	extents, frames := make([]extent, len(d.rows)), make([]Rect, len(d.Bands))
	y := 0
	for r, row := range d.rows {
		b := d.bandOf[r]
		framed := d.Bands[b].framed()
		height, room, bend := d.measure(row)
		extents[r].top = y
		if framed && (r == 0 || d.bandOf[r-1] != b) {
			// The stub outside a frame holds the arrowhead when the frame is folded.
			frames[b] = Rect{X: left, Y: y + stub, W: right - left}
			y += stub + frameRoom
		}
		extents[r].middle = y + room[top] + height/2
		y += room[top] + height + room[bottom]
		if framed && (r == len(d.rows)-1 || d.bandOf[r+1] != b) {
			frames[b].H = max(y+frameRoom-frames[b].Y, d.Bands[b].TitleH)
			y = frames[b].Bottom() + stub
		}
		extents[r].bottom = y
		y += min(mostBend, leastBend+min(bend/3, 14)+bend/12)
	}
	return extents, frames
}

// measure returns the height of a row's nodes, the room that they need above and
// below, and the greatest distance that an edge covers on its way to the next row.
func (d *diagram) measure(row []*item) (height int, room [2]int, bend int) {
	room = [2]int{stub, stub}
	for _, it := range row {
		if it.node >= 0 {
			height = max(height, d.Nodes[it.node].H)
		}
		for s, ports := range it.ports {
			for _, p := range ports {
				if p.labelWidth > 0 {
					room[s] = labelRoom
				}
			}
		}
		for _, p := range it.ports[bottom] {
			for _, peer := range p.peers {
				bend = max(bend, p.x()-peer.x(), peer.x()-p.x())
			}
		}
	}
	return height, room, bend
}

func (p *port) on(box Rect) Point {
	if p.side == top {
		return Point{p.x(), box.Y}
	}
	return Point{p.x(), box.Bottom()}
}

func (p *port) label(box Rect) Rect {
	label := Rect{p.x() + labelGap, box.Bottom() + 2, p.labelWidth, LabelHeight}
	if p.side == top {
		label.Y = box.Y - 2 - LabelHeight
	}
	return label
}

// straightened drops the points in the middle of upright lines.
func straightened(points []Point) []Point {
	kept := []Point{points[0]}
	for i := 1; i < len(points)-1; i++ {
		if x := points[i].X; points[i-1].X != x || points[i+1].X != x {
			kept = append(kept, points[i])
		}
	}
	return append(kept, points[len(points)-1])
}
