package graph

// MarkMissing says that x holds no data where mask is not 0. Costs with x as
// their target, and RBMs that learn x, then leave those entries out.
func (g *Graph) MarkMissing(x, mask *Node) {
	g.sameShape("the mask of missing entries", x, mask)
	g.missing[x] = mask
}

// Missing returns the mask that [Graph.MarkMissing] gave x, or nil.
func (g *Graph) Missing(x *Node) *Node { return g.missing[x] }
