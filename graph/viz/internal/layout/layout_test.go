package layout

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// randomGraph is acyclic, but otherwise ignores what networks look like: edges
// join almost any frames, and forward and backward nodes in either order.
func randomGraph(seed uint64, nodes int) Graph {
	random := rand.New(rand.NewPCG(seed, 0))
	sometimes := func(most int) int { return random.IntN(2) * (1 + random.IntN(most)) }
	var g Graph
	for f := range 1 + random.IntN(min(nodes, 8)) {
		frame := Frame{TitleW: sometimes(150) + sometimes(9), TitleH: 28 + random.IntN(60)}
		if f > 0 {
			if frame.Band = g.Frames[f-1].Band; !frame.titled() || !g.Frames[f-1].titled() || random.IntN(3) == 0 {
				frame.Band++
			}
		}
		g.Frames = append(g.Frames, frame)
	}
	for range nodes {
		g.Nodes = append(g.Nodes, Node{W: 24 + random.IntN(150), H: 24 + sometimes(80), Frame: random.IntN(len(g.Frames)), Backward: random.IntN(3) == 0})
	}
	for frame, i := range random.Perm(nodes)[:len(g.Frames)] {
		g.Nodes[i].Frame = frame
	}
	for i := range nodes {
		for range min(i, random.IntN(4)) {
			from, width := i-1-random.IntN(min(i, 12)), 35*random.IntN(3)
			if g.band(from) != g.band(i) || g.Nodes[from].Frame == g.Nodes[i].Frame {
				g.Edges = append(g.Edges, Edge{From: from, To: i, Label: fmt.Sprint(width), LabelWidth: width, TagWidth: sometimes(9)})
			}
		}
	}
	return g
}

func overlap(a, b Rect) bool {
	return a.X < b.Right() && b.X < a.Right() && a.Y < b.Bottom() && b.Y < a.Bottom()
}

func within(inner, outer Rect) bool {
	return outer.X <= inner.X && inner.Right() <= outer.Right() && outer.Y <= inner.Y && inner.Bottom() <= outer.Bottom()
}

func touches(p Point, r Rect) bool { return within(Rect{X: p.X, Y: p.Y}, r) }

// enters follows a route, curves included, about a pixel at a time.
func enters(route Route, r Rect) bool {
	for i, to := range route.Points[1:] {
		from := route.Points[i]
		dx, dy := float64(to.X-from.X), float64(to.Y-from.Y)
		if !overlap(r, Rect{min(from.X, to.X) - 1, min(from.Y, to.Y) - 1, int(math.Abs(dx)) + 2, int(math.Abs(dy)) + 2}) {
			continue
		}
		for t := 0.0; t <= 1; t += 1 / (1 + math.Abs(dx) + math.Abs(dy)) {
			x, y := float64(from.X)+dx*t*t*(3-2*t), float64(from.Y)+dy*(1.5*t*(1-t)+t*t*t)
			if min(x-float64(r.X), float64(r.Right())-x, y-float64(r.Y), float64(r.Bottom())-y) > 1e-6 {
				return true
			}
		}
	}
	return false
}

// flaws lists whatever overlaps, is crossed, is too small or is out of place.
func flaws(g Graph, l Layout) (found []string) {
	flaw := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	var solids []Rect
	place := func(r Rect, node int) {
		if r.W == 0 || slices.Contains(solids, r) { // edges share a label
			return
		}
		for f, frame := range l.Frames {
			if inside := f == g.Nodes[node].Frame; frame.W > 0 && (within(r, frame) != inside || overlap(r, frame) != inside) {
				flaw("node %d or a text of it is misplaced against frame %d", node, f)
			}
		}
		solids = append(solids, r)
	}
	for i, n := range g.Nodes {
		if place(l.Nodes[i], i); l.Nodes[i].W < n.W || l.Nodes[i].H < n.H {
			flaw("node %d is too small", i)
		}
	}
	for f, frame := range l.Frames {
		if title := (Rect{frame.X, frame.Y, g.Frames[f].TitleW, g.Frames[f].TitleH}); title.W > 0 {
			if solids = append(solids, title); !within(title, frame) || slices.ContainsFunc(l.Frames[:f], func(other Rect) bool { return overlap(frame, other) }) {
				flaw("frame %d is too small for its title, or overlaps another", f)
			}
		}
	}
	for i, e := range g.Edges {
		place(l.Routes[i].Label, e.From)
		if place(l.Routes[i].Tag, e.To); l.Routes[i].Tag.W != e.TagWidth || l.Routes[i].Label.W != e.LabelWidth {
			flaw("edge %d has a text of the wrong width", i)
		}
	}
	whole := Rect{W: l.W, H: l.H}
	for i, a := range solids {
		if !within(a, whole) {
			flaw("%v lies outside the picture", a)
		}
		for _, b := range solids[:i] {
			if overlap(a, b) {
				flaw("%v overlaps %v", a, b)
			}
		}
	}
	for i, route := range l.Routes {
		e := g.Edges[i]
		if e.Aside && route.Points == nil {
			continue
		} else if e.Aside && touches(route.Points[0], l.Nodes[e.To]) { // it has no direction
			e.From, e.To = e.To, e.From
		}
		if !touches(route.Points[0], l.Nodes[e.From]) || !touches(route.Points[len(route.Points)-1], l.Nodes[e.To]) {
			flaw("edge %d misses its nodes", i)
		}
		for _, p := range route.Points {
			if !touches(p, whole) {
				flaw("edge %d leaves the picture", i)
			}
		}
		for _, solid := range solids {
			if enters(route, solid) {
				flaw("edge %d runs through %v", i, solid)
			}
		}
		for b, frame := range l.Frames {
			if b != g.Nodes[e.From].Frame && b != g.Nodes[e.To].Frame && enters(route, frame) {
				flaw("edge %d runs through frame %d", i, b)
			}
		}
	}
	return found
}

func TestLayeredKeepsEverythingApart(t *testing.T) {
	for seed := range uint64(120) {
		g := randomGraph(seed, 1+int(seed)%30)
		l := Layered(g)
		if found := flaws(g, l); found != nil {
			t.Fatalf("seed %d: %v", seed, found)
		}
		if seed%10 == 9 && !reflect.DeepEqual(l, Layered(g)) {
			t.Fatalf("seed %d: a second layout differs", seed)
		}
	}
}

func TestEdgesAsideKeepClear(t *testing.T) {
	drawn := 0
	for seed := range uint64(100) {
		g := randomGraph(seed, 1+int(seed)%14)
		g.Frames = []Frame{{}}
		for i := range g.Nodes {
			g.Nodes[i].Frame, g.Nodes[i].Backward = 0, false
		}
		for i := 0; i < len(g.Edges); i += 3 {
			g.Edges[i] = Edge{From: g.Edges[i].To, To: g.Edges[i].From, Aside: true}
		}
		l := Layered(g)
		if found := flaws(g, l); found != nil {
			t.Fatalf("seed %d: %v", seed, found)
		}
		drawn += len(slices.DeleteFunc(l.Routes, func(r Route) bool { return !r.Square }))
	}
	if drawn < 50 {
		t.Errorf("only %d such edges found a way", drawn)
	}
}

func chain(nodes int) Graph {
	g := Graph{Frames: []Frame{{}}}
	for i := range nodes {
		if g.Nodes = append(g.Nodes, Node{W: 40 + 30*(i%3), H: 24}); i > 0 {
			g.Edges = append(g.Edges, Edge{From: i - 1, To: i})
		}
	}
	return g
}

func TestFlawsAreFound(t *testing.T) {
	g := chain(3)
	l := Layered(g)
	l.Routes[0].Points = append(l.Routes[0].Points, l.Routes[1].Points...)
	if found := flaws(g, l); len(found) != 2 {
		t.Errorf("an edge through a node to the wrong end gives %q", found)
	}
}

func TestAChainIsStraight(t *testing.T) {
	for i, route := range Layered(chain(6)).Routes {
		if p := route.Points; len(p) != 2 || p[0].X != p[1].X || p[0].Y >= p[1].Y {
			t.Errorf("edge %d goes through %v", i, p)
		}
	}
}

func TestATreeHasNoCrossings(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for trial := range 20 {
		g := chain(25)
		for i := range g.Edges {
			g.Edges[i].From = random.IntN(i + 1)
		}
		l := Layered(g)
		for _, a := range g.Edges {
			for _, b := range g.Edges {
				if from, other := l.Nodes[a.From], l.Nodes[b.From]; from.Y == other.Y && from.X < other.X && l.Nodes[a.To].X > l.Nodes[b.To].X {
					t.Fatalf("trial %d: %v crosses %v", trial, a, b)
				}
			}
		}
	}
}

func BenchmarkLayered(b *testing.B) {
	for _, nodes := range []int{100, 1000} {
		g := randomGraph(1, nodes)
		for i := range g.Nodes {
			g.Nodes[i].Frame = i * len(g.Frames) / nodes
		}
		for f := range g.Frames {
			g.Frames[f].Band = f
		}
		b.Run(fmt.Sprint(nodes, " nodes"), func(b *testing.B) {
			for b.Loop() {
				Layered(g)
			}
		})
	}
}
