package layout

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

// randomGraph is acyclic, but otherwise ignores what networks look like: edges
// join any bands, and forward and backward nodes in either order.
func randomGraph(seed uint64, nodes int) Graph {
	random := rand.New(rand.NewPCG(seed, 0))
	sometimes := func(most int) int { return random.IntN(2) * (1 + random.IntN(most)) }
	var g Graph
	for range 1 + random.IntN(min(nodes, 6)) {
		g.Bands = append(g.Bands, Band{TitleW: sometimes(150), TitleH: 28 + random.IntN(60)})
	}
	for i := range nodes {
		g.Nodes = append(g.Nodes, Node{
			W: 24 + random.IntN(150), H: 24 + sometimes(80), Band: random.IntN(len(g.Bands)),
			Backward: random.IntN(3) == 0, LabelWidth: sometimes(70),
		})
		for range min(i, random.IntN(4)) {
			g.Edges = append(g.Edges, Edge{From: i - 1 - random.IntN(min(i, 12)), To: i, TagWidth: sometimes(9)})
		}
	}
	for band, i := range random.Perm(nodes)[:len(g.Bands)] {
		g.Nodes[i].Band = band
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
	for i, n := range g.Nodes {
		own := append([]Rect{l.Nodes[i]}, l.Labels[i]...)
		if own[0].W < n.W || own[0].H < n.H || (len(own) > 1 && own[1].W < n.LabelWidth) {
			flaw("node %d or its label is too small", i)
		}
		for b, frame := range l.Frames {
			for _, r := range own {
				if inside := b == n.Band; frame.W > 0 && (within(r, frame) != inside || overlap(r, frame) != inside) {
					flaw("node %d of band %d is misplaced against frame %d", i, n.Band, b)
				}
			}
		}
		solids = append(solids, own...)
	}
	for b, frame := range l.Frames {
		if title := (Rect{frame.X, frame.Y, g.Bands[b].TitleW, g.Bands[b].TitleH}); title.W > 0 {
			if solids = append(solids, title); !within(title, frame) {
				flaw("the title of band %d leaves its frame", b)
			}
		}
	}
	for i, route := range l.Routes {
		if route.Tag.W != g.Edges[i].TagWidth {
			flaw("edge %d has a tag of the wrong width", i)
		} else if route.Tag.W > 0 {
			solids = append(solids, route.Tag)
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
			if b != g.Nodes[e.From].Band && b != g.Nodes[e.To].Band && enters(route, frame) {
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
		for i, e := range g.Edges {
			if g.Nodes[e.From].LabelWidth > 0 && len(l.Labels[e.From]) == 0 {
				t.Fatalf("seed %d: edge %d has no label", seed, i)
			}
		}
		if seed%10 == 9 && !reflect.DeepEqual(l, Layered(g)) {
			t.Fatalf("seed %d: a second layout differs", seed)
		}
	}
}

func TestColumnKeepsEverythingApart(t *testing.T) {
	for seed := range uint64(100) {
		g := randomGraph(seed, 1+int(seed)%14)
		for i, e := range g.Edges {
			if i%3 == 0 {
				e.From, e.To = e.To, e.From
			}
			g.Edges[i] = Edge{From: e.From, To: e.To, Aside: i%4 == 0}
		}
		if found := flaws(g, Column(g)); found != nil {
			t.Fatalf("seed %d: %v", seed, found)
		}
	}
}

func chain(nodes int) Graph {
	g := Graph{Bands: []Band{{}}}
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
			g.Nodes[i].Band = i * len(g.Bands) / nodes
		}
		b.Run(fmt.Sprint(nodes, " nodes"), func(b *testing.B) {
			for b.Loop() {
				Layered(g)
			}
		})
	}
}
