package graph

import "reflect"

// scope is the layer that nodes belong to.
type scope struct{ name, note string }

// origin says where a node came from, for pictures and messages.
type origin struct {
	scope    scope
	gradient bool
}

// Scope puts the nodes built from now on in a named group, usually a layer,
// until the returned function is called. Errors carry the name, and pictures
// show it with the note. A group that is entered again from within keeps its note.
//
//	defer g.Scope("trunk", "binary")()
func (g *Graph) Scope(name, note string) (end func()) {
	outer := g.scope
	if name == outer.name && outer.note != "" {
		note = outer.note
	}
	g.enter(scope{name, note})
	return func() { g.enter(outer) }
}

func (g *Graph) enter(s scope) {
	g.mark()
	g.scope = s
}

// mark records the origin of the nodes built since its last call. Stock ops
// add theirs behind our back, so origins cannot be recorded one by one.
func (g *Graph) mark() {
	nodes := g.expr.AllNodes()
	for i := len(nodes) - 1; i >= 0 && nodes[i].ID() >= g.marked; i-- {
		g.origins[nodes[i]] = origin{g.scope, g.inGradient}
	}
	if len(nodes) == 0 {
		return
	}
	g.marked = nodes[len(nodes)-1].ID() + 1
	// After Gorgonia removes a node, its index by id points at the wrong ones.
	if removed := int(g.marked) - len(nodes); removed != g.removed {
		index := reflect.ValueOf(g.expr).Elem().FieldByName("byID")
		reflect.NewAt(index.Type(), index.Addr().UnsafePointer()).Elem().Clear()
		g.removed = removed
	}
}

// onBehalf calls build with the origin and the title of the op that it works for.
func (g *Graph) onBehalf(of origin, title string, build func() *Node) *Node {
	defer g.enter(g.scope)
	g.enter(of.scope)
	outer, outerTitle := g.inGradient, g.partOf
	g.inGradient, g.partOf = of.gradient, title
	n := build()
	g.own(n)
	g.mark()
	g.inGradient, g.partOf = outer, outerTitle
	return n
}
