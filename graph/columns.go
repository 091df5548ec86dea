package graph

import (
	"fmt"

	"gorgonia.org/tensor"
)

// Columns returns the columns of x from first up to end.
func (g *Graph) Columns(x *Node, first, end int) *Node {
	return g.callWith("Slice", floats(first, end), x)
}

// Concat puts the columns of b after those of a.
func (g *Graph) Concat(a, b *Node) *Node { return g.call("Concat", a, b) }

// columnsLabel counts from 1.
func columnsLabel(a []float64) string {
	if a[0]+1 == a[1] {
		return fmt.Sprint("column ", a[1])
	}
	return fmt.Sprintf("columns %g to %g", a[0]+1, a[1])
}

func init() {
	register(&operator{
		name: "Slice", label: columnsLabel, arity: 1, example: []float64{1, 3},
		shape: func(c call) tensor.Shape {
			rows, width := Dims(c.in[0])
			if first, end := c.attributes[0], c.attributes[1]; first < 0 || end > float64(width) || first >= end {
				c.failf("cannot take the columns %g up to %g of %d", first, end, width)
			}
			a := c.wholes()
			return tensor.Shape{rows, a[1] - a[0]}
		},
		run: byRow(func(out, x, _ []float32, a []float64) { copy(out, x[int(a[0]):]) }),
		gradients: []gradient{func(c call, _, grad *Node) *Node {
			return c.callWith("Pad", []float64{c.attributes[0], float64(c.width(c.in[0])) - c.attributes[1]}, grad)
		}},
		export: func(e exporter) string {
			return e.op("Slice", e.input(0), e.whole(e.amount(0)), e.whole(e.amount(1)), e.Integers(1))
		},
	}, &operator{
		name: "Pad", arity: 1, example: []float64{2, 1}, // the columns of zeros before and after
		shape: func(c call) tensor.Shape {
			rows, cols := Dims(c.in[0])
			a := c.wholes()
			return tensor.Shape{rows, a[0] + cols + a[1]}
		},
		run: byRow(func(out, x, _ []float32, a []float64) {
			clear(out)
			copy(out[int(a[0]):], x)
		}),
		gradients: []gradient{func(c call, _, grad *Node) *Node {
			return c.Columns(grad, int(c.attributes[0]), int(c.attributes[0])+c.width(c.in[0]))
		}},
		export: func(e exporter) string {
			return e.op("Pad", e.input(0), e.Integers(0, int(e.fixed(0)), 0, int(e.fixed(1))))
		},
	}, &operator{
		name: "Concat", arity: 2,
		shape: func(c call) tensor.Shape {
			rows, left := Dims(c.in[0])
			others, right := Dims(c.in[1])
			if rows != others {
				c.failf("cannot put %d rows beside %d", others, rows)
			}
			return tensor.Shape{rows, left + right}
		},
		run: byRow(func(out, a, b []float32, _ []float64) { copy(out[copy(out, a):], b) }),
		gradients: []gradient{
			func(c call, _, grad *Node) *Node { return c.Columns(grad, 0, c.width(c.in[0])) },
			func(c call, _, grad *Node) *Node { return c.Columns(grad, c.width(c.in[0]), c.width(grad)) },
		},
		export: func(e exporter) string { return e.Op("Concat", map[string]any{"axis": 1}, e.inputs()...) },
	})
}
