package graph

import (
	"math"

	"gorgonia.org/tensor"
)

// TopK returns the k largest elements of each row, the largest first, and their
// columns, counted from 0. Ties go to the earlier column. It has no gradient.
func (g *Graph) TopK(x *Node, k int) (values, columns *Node) {
	both := g.callWith("TopK", floats(k), x)
	return g.Columns(both, 0, k), g.Columns(both, k, 2*k)
}

func init() {
	register(&operator{
		name: "TopK", label: labelled("top k"), arity: 1, example: []float64{2},
		shape: func(c call) tensor.Shape {
			rows, cols := Dims(c.in[0])
			k := c.wholes()[0]
			if k > cols || cols > 1<<24 { // beyond which float32 cannot count
				c.failf("cannot take the %d largest of %d columns", k, cols)
			}
			return tensor.Shape{rows, 2 * k}
		},
		run: byRow(func(out, x, _ []float32, _ []float64) { topK(out[:len(out)/2], out[len(out)/2:], x) }),
		export: func(e exporter) string {
			columns := e.op("TopK", e.input(0), e.whole(e.amount(0)))
			values := e.Op("GatherElements", map[string]any{"axis": 1}, e.input(0), columns)
			return e.Op("Concat", map[string]any{"axis": 1}, values, e.cast(columns, onnxFloat))
		},
	})
}

// topK sorts by insertion, which only the few elements above the last one kept get to.
func topK(values, columns, x []float32) {
	last, floor := len(values)-1, float32(math.NaN())
	for j, value := range x {
		if value <= floor {
			continue
		}
		at := min(j, last)
		for ; at > 0 && values[at-1] < value; at-- {
			values[at], columns[at] = values[at-1], columns[at-1]
		}
		if values[at], columns[at] = value, float32(j); j >= last {
			floor = values[last]
		}
	}
}
