package graph

import "gorgonia.org/tensor"

// Transpose returns xᵀ. A product needs none: see [Graph.AffineTransposed] and [Graph.Outer].
func (g *Graph) Transpose(x *Node) *Node {
	rows, cols := g.dims(x)
	return g.transposeBlocks(x, 1, rows, cols)
}

// transposeBlocks takes x as a stack of matrices of rows x cols, and transposes each.
func (g *Graph) transposeBlocks(x *Node, blocks, rows, cols int) *Node {
	return g.callWith("Transpose", floats(blocks, rows, cols), x)
}

func init() {
	register(&operator{
		name: "Transpose", arity: 1, example: []float64{2, 2, 3}, // blocks, rows, cols
		shape: func(c call) tensor.Shape {
			a := c.asShape()
			if size(a) != size(c.in[0].Shape()) {
				c.failf("cannot take the shape %v as %d matrices of %d x %d", c.in[0].Shape(), a[0], a[1], a[2])
			}
			return tensor.Shape{a[0] * a[2], a[1]}
		},
		run: func(out Matrix, in []Matrix, a []float64, _ Draws) {
			rows, cols := int(a[1]), int(a[2])
			for k := range out.Rows {
				column := in[0].Data[k/cols*rows*cols+k%cols:]
				for i := range rows {
					out.Data[k*rows+i] = column[i*cols]
				}
			}
		},
		gradients: []gradient{func(c call, _, grad *Node) *Node {
			a := c.wholes()
			return c.reshape(c.transposeBlocks(grad, a[0], a[2], a[1]), c.in[0].Shape())
		}},
		export: func(e exporter) string {
			stack := e.Op("Concat", map[string]any{"axis": 0}, e.whole(e.amount(0)), e.whole(e.amount(1)), e.whole(e.amount(2)))
			return e.op("Reshape", e.Op("Transpose", map[string]any{"perm": []int{0, 2, 1}}, e.op("Reshape", e.input(0), stack)), e.shape())
		},
	})
}
