package layout

// Vertical distances.
const (
	// stub is the upright end of an edge, which holds the arrowhead.
	stub = 8
	// labelRoom is the same where there is a label beside it.
	labelRoom = LabelHeight + 2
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

func (d *diagram) draw(frames []Rect) Layout {
	l := Layout{W: frames[len(frames)-1].Right(), Frames: frames, Routes: make([]Route, len(d.Edges))}
	extents := d.stackRows(frames)
	l.H = extents[len(extents)-1].bottom
	for _, row := range d.rows {
		l.W = max(l.W, row[len(row)-1].x)
	}
	for i, it := range d.items {
		height := d.Nodes[i].H
		l.Nodes = append(l.Nodes, Rect{it.x, extents[it.row].middle - height/2, it.width, height})
	}
	for i, p := range d.paths {
		if d.Edges[i].Aside {
			continue
		}
		from, to := l.Nodes[d.Edges[i].From], l.Nodes[d.Edges[i].To]
		points := []Point{p.tail.on(from), {p.tail.x(), extents[p.tail.item.row].at(p.tail.side)}}
		for _, it := range p.through {
			points = append(points, Point{it.x, extents[it.row].at(p.head.side)}, Point{it.x, extents[it.row].at(p.tail.side)})
		}
		points = append(points, Point{p.head.x(), extents[p.head.item.row].at(p.head.side)}, p.head.on(to))
		l.Routes[i] = Route{Points: straightened(points), Label: p.tail.label(from), Tag: p.head.label(to)}
	}
	return l
}

// stackRows also gives the frames their heights, and empties those without a title.
func (d *diagram) stackRows(frames []Rect) []extent {
	extents := make([]extent, len(d.rows))
	y, frameTop := 0, 0
	for r, row := range d.rows {
		first := d.frames[r][0]
		titled := d.Frames[first].titled()
		height, room, bend := d.measure(row)
		if r == 0 && !titled {
			room[top] = 0
		}
		if r == len(d.rows)-1 && !titled {
			room[bottom] = 0
		}
		extents[r].top = y
		if titled && (r == 0 || d.frames[r-1][0] != first) {
			// The stub outside a frame holds the arrowhead when the frame is folded.
			frameTop, y = y+stub, y+stub+frameRoom
		}
		extents[r].middle = y + room[top] + height/2
		y += room[top] + height + room[bottom]
		if !titled {
			frames[first] = Rect{}
		} else if r == len(d.rows)-1 || d.frames[r+1][0] != first {
			y += frameRoom
			for _, f := range d.frames[r] {
				y = max(y, frameTop+d.Frames[f].TitleH)
			}
			for _, f := range d.frames[r] {
				frames[f].Y, frames[f].H = frameTop, y-frameTop
			}
			y += stub
		}
		extents[r].bottom = y
		if gap := min(bend, leastBend) + min(bend/3, 14); d.bare() {
			y += gap
		} else {
			y += min(mostBend, gap+bend/12)
		}
	}
	return extents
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
	label := Rect{p.x() + labelGap, box.Bottom() + 1, p.labelWidth, LabelHeight}
	if p.side == top {
		label.Y = box.Y - 1 - LabelHeight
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
