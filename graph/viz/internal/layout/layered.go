package layout

import "slices"

// Layered lays out an acyclic graph in rows. It assigns rows, threads the edges
// through them, orders each row for few crossings and then finds coordinates.
// Edges bend only between rows, where there is nothing to hit.
func Layered(g Graph) Layout {
	d := newDiagram(g, assignRows(g))
	d.order()
	d.placePorts()
	l := d.draw(d.placeItems())
	d.routeAside(&l)
	return l
}

// zone is the part of a row that an item stays in, from left to right.
type zone int

const (
	// Edges pass the frames that they have no business in through lanes: on the
	// left for forward values on their way down, and otherwise on the right.
	leftLanes zone = iota
	forward
	backward
	rightLanes
)

// side is the top or the bottom of an item.
type side int

const (
	top side = iota
	bottom
)

func (s side) opposite() side { return 1 - s }

// item is a node, or the place where edges from one source pass through a row.
type item struct {
	node          int // or -1
	row, position int
	zone          zone
	frame         int // unless it is in a lane
	lane          int // counted from the frames outwards
	x, width      int
	ports         [2][]*port
	neighbors     [2][]*item
}

// port is where edges meet an item.
type port struct {
	item       *item
	side       side
	offset     int // from the item's left
	labelWidth int
	peers      []*port
}

func (p *port) x() int { return p.item.x + p.offset }

// path is an edge's way: from a port, through items, to a port.
type path struct {
	tail, head *port
	through    []*item
}

type diagram struct {
	Graph
	rows   [][]*item
	frames [][]int // each row's
	items  []*item // each node's
	paths  []path

	exits    map[exit]*port
	branches map[branch]*item
}

// exit names the port that a node's edges with one direction and label share.
type exit struct {
	node  int
	side  side
	label string
}

// branch names the item that follows a port, so that edges share their way for
// as long as they can.
type branch struct {
	from  *port
	frame int // or -1 in a lane
}

func newDiagram(g Graph, rowOf []int) *diagram {
	height := slices.Max(rowOf) + 1
	d := &diagram{Graph: g, rows: make([][]*item, height), frames: make([][]int, height), exits: map[exit]*port{}, branches: map[branch]*item{}}
	for i, n := range g.Nodes {
		d.items = append(d.items, d.add(&item{node: i, row: rowOf[i], zone: zoneOf(n), frame: n.Frame, width: n.W}))
	}
	for r, row := range d.rows {
		for f, frame := range g.Frames {
			if frame.Band == g.band(row[0].node) {
				d.frames[r] = append(d.frames[r], f)
			}
		}
	}
	d.paths = make([]path, len(g.Edges))
	for i, e := range g.Edges {
		if !e.Aside {
			d.paths[i] = d.thread(e)
		}
	}
	d.numberLanes(leftLanes)
	d.numberLanes(rightLanes)
	return d
}

func zoneOf(n Node) zone {
	if n.Backward {
		return backward
	}
	return forward
}

func (d *diagram) add(it *item) *item {
	it.position = len(d.rows[it.row])
	d.rows[it.row] = append(d.rows[it.row], it)
	return it
}

func (it *item) addPort(s side, labelWidth int) *port {
	p := &port{item: it, side: s, labelWidth: labelWidth}
	it.ports[s] = append(it.ports[s], p)
	return p
}

func join(a, b *port) {
	a.peers, b.peers = append(a.peers, b), append(b.peers, a)
	a.item.neighbors[a.side] = append(a.item.neighbors[a.side], b.item)
	b.item.neighbors[b.side] = append(b.item.neighbors[b.side], a.item)
}

func (d *diagram) thread(e Edge) path {
	from, to := d.items[e.From], d.items[e.To]
	leaving, step, lanes := bottom, 1, rightLanes
	if to.row < from.row {
		leaving, step = top, -1
	} else if from.zone == forward {
		lanes = leftLanes
	}
	start := exit{e.From, leaving, e.Label}
	if d.exits[start] == nil {
		d.exits[start] = from.addPort(leaving, e.LabelWidth)
	}
	p := path{tail: d.exits[start], head: to.addPort(leaving.opposite(), e.TagWidth)}

	firstForeign, lastForeign := len(d.rows), -1
	for row := from.row + step; row != to.row; row += step {
		if f := d.Frames[d.frames[row][0]]; f.titled() && f.Band != d.band(e.From) && f.Band != d.band(e.To) {
			firstForeign, lastForeign = min(firstForeign, row), max(lastForeign, row)
		}
	}
	at := p.tail
	for row := from.row + step; row != to.row; row += step {
		key := branch{at, d.frames[row][0]}
		switch {
		case firstForeign <= row && row <= lastForeign:
			key.frame = -1
		case slices.Contains(d.frames[row], from.frame):
			key.frame = from.frame
		case slices.Contains(d.frames[row], to.frame):
			key.frame = to.frame
		}
		next := d.branches[key]
		if next == nil {
			next = d.add(&item{node: -1, row: row, zone: backward, frame: key.frame})
			next.addPort(top, 0)
			next.addPort(bottom, 0)
			join(at, next.ports[leaving.opposite()][0])
			d.branches[key] = next
		}
		if key.frame < 0 {
			next.zone = lanes
		} else if to.zone == forward {
			next.zone = forward
		}
		p.through, at = append(p.through, next), next.ports[leaving][0]
	}
	join(at, p.head)
	return p
}

func (d *diagram) numberLanes(z zone) {
	var spans [][2]int
	spanOf := map[*port]int{}
	eachItem := func(f func(source *port, it *item)) {
		for _, p := range d.paths {
			for _, it := range p.through {
				if it.zone == z {
					f(p.tail, it)
				}
			}
		}
	}
	eachItem(func(source *port, it *item) {
		if _, ok := spanOf[source]; !ok {
			spanOf[source], spans = len(spans), append(spans, [2]int{it.row, it.row})
		}
		// One row more keeps a lane's last bend apart from the next one's first.
		span := &spans[spanOf[source]]
		span[0], span[1] = min(span[0], it.row), max(span[1], it.row+1)
	})
	numbers := lanes(spans)
	eachItem(func(source *port, it *item) { it.lane = numbers[spanOf[source]] })
}
