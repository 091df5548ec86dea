package graph

// MarkMissing says that x holds no data where mask is not 0. Costs with x as
// their target, and RBMs that learn x, then leave those entries out.
func (g *Graph) MarkMissing(x, mask *Node) {
	g.sameShape("the mask of missing entries", x, mask)
	g.missing[x] = mask
}

// Missing returns the mask that [Graph.MarkMissing] gave x, or nil.
func (g *Graph) Missing(x *Node) *Node { return g.missing[x] }

// Where returns a where mask is not 0, and b elsewhere.
func (g *Graph) Where(mask, a, b *Node) *Node {
	g.sameShape("a choice", mask, a)
	g.sameShape("a choice", a, b)
	rows, cols := Dims(a)
	return g.Apply(Op{
		Name: "where", Rows: rows, Cols: cols,
		Run: func(out Matrix, in []Matrix, _ Draws) {
			copy(out.Data, in[2].Data)
			for k, chosen := range in[0].Data {
				if chosen != 0 {
					out.Data[k] = in[1].Data[k]
				}
			}
		},
		Gradients: []Gradient{
			nil,
			func(_, grad *Node) *Node { return g.Where(mask, grad, g.Scale(grad, 0)) },
			func(_, grad *Node) *Node { return g.Where(mask, g.Scale(grad, 0), grad) },
		},
	}, mask, a, b)
}
