package graph

// scope is the layer that nodes belong to.
type scope struct{ name, note string }

// origin says where a node came from, for pictures and messages.
type origin struct {
	scope    scope
	gradient bool
}

// Scope puts the nodes built from now on in a named group, usually a layer,
// until the returned function is called. Errors carry the name, and pictures
// show it with the note.
//
//	defer g.Scope("trunk", "binary")()
func (g *Graph) Scope(name, note string) (end func()) {
	outer := g.scope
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
	for len(g.origins) < len(g.expr.AllNodes()) {
		g.origins = append(g.origins, origin{g.scope, g.inGradient})
	}
}
