package layers

import (
	"slices"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// HasBits reports whether the units are [Binary], or [Mixed] with such a part.
func HasBits(u Units) bool {
	return slices.ContainsFunc(partsOf(u, 1), func(p Part) bool { return p.isBinary() })
}

// DrawBits takes the data of binary units as probabilities, and draws a 0 or a 1
// from each. The data of other units stays as it is.
func DrawBits(g *graph.Graph, u Units, x *graph.Node) *graph.Node {
	if !HasBits(u) {
		return x
	}
	expect(g, u, x)
	_, cols := graph.Dims(x)
	parts := partsOf(u, cols)
	op := byRow("draw bits", x, func(i int, out graph.Matrix, in []graph.Matrix, draws graph.Draws) {
		copy(out.Row(i), in[0].Row(i))
		for s := range spans(parts) {
			if s.isBinary() {
				Binary{}.Sample(s.of(out.Row(i)), nil, s.of(in[0].Row(i)), draws.Row(i).Split(uint64(s.first)))
			}
		}
	})
	op.Formula = func() *graph.Node {
		bits := make([]float32, cols)
		for s := range spans(parts) {
			if s.isBinary() {
				kernel.Fill(s.of(bits), 1)
			}
		}
		return g.Where(g.Constant(bits...), g.Less(g.Uniform(x), x), x)
	}
	drawn := g.Apply(op, x)
	if missing := g.Missing(x); missing != nil {
		g.MarkMissing(drawn, missing)
	}
	return drawn
}
