package graph

import (
	"fmt"

	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// Lookup returns the row of the table that each id names, counted from 0: an
// embedding. The rows for several columns of ids stand side by side. An id
// that the table lacks is an error when the graph runs.
func (g *Graph) Lookup(table, ids *Node) *Node { return g.call("Gather", table, ids) }

func init() {
	register(&operator{
		name: "Gather", label: labelled("lookup"), arity: 2,
		shape: func(c call) tensor.Shape {
			rows, ids := Dims(c.in[1])
			return tensor.Shape{rows, ids * c.width(c.in[0])}
		},
		run: func(out Matrix, in []Matrix, _ []float64, draws Draws) {
			table := in[0]
			for k := range in[1].Data {
				copy(out.Data[k*table.Cols:], table.Row(idAt(in[1], k, table.Rows, draws)))
			}
		},
		gradients: []gradient{func(c call, _, grad *Node) *Node {
			rows, _ := Dims(c.in[0])
			return c.callWith("GatherGrad", floats(rows), grad, c.in[1])
		}},
		export: func(e exporter) string {
			return e.op("Reshape", e.op("Gather", e.input(0), e.cast(e.input(1), onnxInt64)), e.shape())
		},
	}, &operator{
		name: "GatherGrad", label: labelled("lookup′"), arity: 2, example: []float64{3}, // the table's rows
		shape: func(c call) tensor.Shape {
			rows, cols := Dims(c.in[0])
			idRows, ids := Dims(c.in[1])
			if rows != idRows || cols%ids != 0 {
				c.failf("cannot share %d x %d values among %d x %d ids", rows, cols, idRows, ids)
			}
			return tensor.Shape{c.wholes()[0], cols / ids}
		},
		run: func(out Matrix, in []Matrix, _ []float64, draws Draws) {
			clear(out.Data)
			for k := range in[1].Data {
				row := out.Row(idAt(in[1], k, out.Rows, draws))
				kernel.AddScaled(row, row, 1, in[0].Data[k*out.Cols:][:out.Cols])
			}
		},
		export: func(e exporter) string {
			ids := e.op("Reshape", e.input(1), e.Integers(-1, 1))
			all := e.op("Range", e.op("Squeeze", e.scalar(0)), e.op("Squeeze", e.attribute(0)), e.op("Squeeze", e.scalar(1)))
			values := e.op("Reshape", e.input(0), e.Op("Concat", map[string]any{"axis": 0}, e.Integers(-1), e.whole(e.node.dims[1])))
			return e.Op("Gemm", map[string]any{"transA": 1}, e.cast(e.op("Equal", ids, all), onnxFloat), values)
		},
	})
}

// idAt returns the k-th of the ids, which must be below count.
func idAt(ids Matrix, k, count int, draws Draws) int {
	id := ids.Data[k]
	if !(id >= 0 && float64(id) < float64(count)) || float32(int(id)) != id {
		panic(fmt.Errorf("row %d has the id %g; expected a whole number from 0 to %d", draws.firstRow+k/ids.Cols+1, id, count-1))
	}
	return int(id)
}
