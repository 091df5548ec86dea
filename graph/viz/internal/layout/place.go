package layout

import (
	"cmp"
	"slices"
)

// Horizontal distances.
const (
	nodeGap    = 16
	edgeGap    = 11
	laneGap    = 9
	portGap    = 13
	portMargin = 12 // clear of a rounded corner
	labelGap   = 5  // clear of an arrowhead
	framePad   = 12
	frameGap   = 12
)

// placePorts spreads the ports along each node, in the order of their peers.
// A node grows until its ports' labels fit within its width, where no other
// node's edges can come.
func (d *diagram) placePorts() {
	for _, it := range d.items {
		for _, ports := range it.ports {
			needed := 2*portMargin - portGap
			for _, p := range ports {
				needed += p.room()
			}
			it.width = max(it.width, needed)
			if len(ports) == 1 { // It stays in the middle.
				it.width = max(it.width, 2*(labelGap+ports[0].labelWidth))
			}
		}
	}
	for _, it := range d.items {
		for _, ports := range it.ports {
			slices.SortStableFunc(ports, func(a, b *port) int { return cmp.Compare(a.pull(), b.pull()) })
			least := portMargin
			for i, p := range ports {
				p.offset = max(least, it.width*(2*i+1)/(2*len(ports)))
				least = p.offset + p.room()
			}
			for i, p := range slices.Backward(ports) {
				if i == len(ports)-1 {
					p.offset = min(p.offset, it.width-max(portMargin, labelGap+p.labelWidth))
				} else {
					p.offset = min(p.offset, ports[i+1].offset-p.room())
				}
			}
		}
	}
}

// room is the distance from a port to the next.
func (p *port) room() int {
	if p.labelWidth == 0 {
		return portGap
	}
	return max(portGap, labelGap+p.labelWidth+labelGap+2)
}

// pull is the mean position of a port's peers.
func (p *port) pull() float64 {
	sum := 0
	for _, peer := range p.peers {
		sum += peer.item.position
	}
	return float64(sum) / float64(len(p.peers))
}

// laneOffset is the distance from the nearer side of the frames.
func (it *item) laneOffset() int {
	if it.zone == leftLanes {
		return -it.lane * laneGap
	}
	return it.lane * laneGap
}

// placeItems finds the x of every item, with edges as upright as they can be, and
// returns the frames without their heights. Each band's frames together have the same width.
func (d *diagram) placeItems() []Rect {
	s := &system{}
	leftSide, rightSide := s.variable(), s.variable()
	if !d.bare() {
		s.apart(leftSide, rightSide, 0, 2+len(d.rows)/4)
	}
	sides := make([][2]int, len(d.Frames))
	for f, frame := range d.Frames {
		if sides[f] = [2]int{leftSide, rightSide}; f > 0 && d.Frames[f-1].Band == frame.Band {
			sides[f-1][1], sides[f][0] = s.variable(), s.variable()
			s.apart(sides[f-1][1], sides[f][0], frameGap, 1)
		}
	}
	variable := map[*item]int{}
	for r, row := range d.rows {
		for _, it := range row {
			variable[it] = map[zone]int{leftLanes: leftSide, rightLanes: rightSide}[it.zone]
		}
		for _, f := range d.frames[r] {
			margin := framePad * min(d.Frames[f].TitleW, 1)
			previous, last, room := (*item)(nil), sides[f][0], d.Frames[f].TitleW+margin
			for _, it := range row {
				if it.frame != f {
					continue
				}
				if variable[it] = s.variable(); previous != nil {
					room += gapBetween(previous, it)
				}
				s.apart(last, variable[it], room, 0)
				previous, last, room = it, variable[it], it.width
			}
			s.apart(last, sides[f][1], room+margin, 0)
		}
	}
	for _, row := range d.rows {
		for _, it := range row {
			for _, p := range it.ports[bottom] {
				for _, peer := range p.peers {
					if other := peer.item; variable[it] != variable[other] {
						s.near(variable[it], p.offset+it.laneOffset(), variable[other], peer.offset+other.laneOffset(), d.stiffness(it, other))
					}
				}
			}
		}
	}
	x := s.solve()
	leftmost := x[leftSide]
	for it, v := range variable {
		it.x = x[v] + it.laneOffset()
		leftmost = min(leftmost, it.x)
	}
	for it := range variable {
		it.x -= leftmost
	}
	frames := make([]Rect, len(sides))
	for f, side := range sides {
		frames[f] = Rect{X: x[side[0]] - leftmost, W: x[side[1]] - x[side[0]]}
	}
	return frames
}

func gapBetween(a, b *item) int {
	if a.node >= 0 && b.node >= 0 {
		return nodeGap
	}
	return edgeGap
}

// stiffness says how much it matters that an edge is upright between two items:
// most in the middle of a long edge, least where it crosses between zones.
func (d *diagram) stiffness(a, b *item) int {
	switch {
	case a.zone != b.zone:
		return 1
	case a.node < 0 && b.node < 0:
		return 10
	case a.node < 0 || b.node < 0:
		if d.bare() { // There the main line stays straight, and what skips it bends.
			return 1
		}
		return 4
	}
	return 3
}
