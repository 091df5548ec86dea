package graph

import "github.com/strata/strata/internal/kernel"

// rowFunc computes one row of a result from the same row of two inputs.
type rowFunc func(out, a, b []float32)

// rowwise describes an op that treats each row by itself.
func (g *Graph) rowwise(name string, cols int, f rowFunc, inputs ...*Node) Op {
	g.own(inputs[0])
	rows, _ := Dims(inputs[0])
	return Op{Name: name, Rows: rows, Cols: cols, Run: func(out Matrix, in []Matrix, _ Draws) {
		a, b := in[0], in[len(in)-1]
		kernel.ParallelRows(Matrix{Rows: rows, Cols: max(a.Cols, cols)}, func(i int) { f(out.Row(i), a.Row(i), b.Row(i)) })
	}}
}

func (g *Graph) width(n *Node) int {
	g.own(n)
	_, cols := Dims(n)
	return cols
}

// ScaleRows multiplies each row of x by its element of the column factors.
func (g *Graph) ScaleRows(x, factors *Node) *Node {
	g.own(x)
	g.own(factors)
	rows, cols := Dims(x)
	if r, c := Dims(factors); r != rows || c != 1 {
		g.failf("scaling %d rows needs %d x 1 factors, but got %d x %d", rows, rows, r, c)
	}
	op := g.rowwise("scale rows", cols, func(out, x, factor []float32) { kernel.Scale(out, factor[0], x) }, x, factors)
	op.Gradients = []Gradient{
		func(_, grad *Node) *Node { return g.ScaleRows(grad, factors) },
		func(_, grad *Node) *Node { return g.SumColumns(g.Mul(grad, x)) },
	}
	return g.Apply(op, x, factors)
}

// SumColumns returns a column with the sum of each row.
func (g *Graph) SumColumns(x *Node) *Node {
	op := g.rowwise("sum columns", 1, func(out, x, _ []float32) { out[0] = float32(kernel.Sum(x)) }, x)
	op.Gradients = []Gradient{func(_, grad *Node) *Node {
		return g.Apply(g.rowwise("spread", g.width(x), func(out, grad, _ []float32) { fill(out, grad[0]) }, grad), grad)
	}}
	return g.Apply(op, x)
}

// SumRows returns one row that is the sum of all rows.
func (g *Graph) SumRows(x *Node) *Node {
	return g.Apply(Op{
		Name: "sum rows", Rows: 1, Cols: g.width(x),
		Run: func(out Matrix, in []Matrix, _ Draws) { kernel.ColumnSums(out.Data, in[0]) },
		Gradients: []Gradient{func(_, grad *Node) *Node {
			rows, _ := Dims(x)
			return g.Repeat(grad, rows)
		}},
	}, x)
}

// Repeat returns a matrix whose every row is the given one.
func (g *Graph) Repeat(row *Node, rows int) *Node {
	g.needRow("a repeated row", row, g.width(row))
	return g.Apply(Op{
		Name: "repeat", Rows: rows, Cols: g.width(row),
		Run: func(out Matrix, in []Matrix, _ Draws) {
			kernel.ParallelRows(out, func(i int) { copy(out.Row(i), in[0].Data) })
		},
		Gradients: []Gradient{func(_, grad *Node) *Node { return g.SumRows(grad) }},
	}, row)
}

// SquaredError returns a column with Σ (a − b)² for each row.
func (g *Graph) SquaredError(a, b *Node) *Node {
	g.sameShape("the squared error", a, b)
	op := g.rowwise("squared error", 1, func(out, a, b []float32) { out[0] = float32(kernel.SquaredDistance(a, b)) }, a, b)
	op.Gradients = []Gradient{
		func(_, grad *Node) *Node { return g.Residual(a, b, g.Scale(grad, 2)) },
		func(_, grad *Node) *Node { return g.Residual(b, a, g.Scale(grad, 2)) },
	}
	return g.Apply(op, a, b)
}

// Residual returns (a − b) with each row multiplied by its element of the column
// factors. The gradients of the usual costs have this form.
func (g *Graph) Residual(a, b, factors *Node) *Node {
	g.sameShape("a residual", a, b)
	g.own(factors)
	rows, cols := Dims(a)
	if r, c := Dims(factors); r != rows || c != 1 {
		g.failf("a residual of %d rows needs %d x 1 factors, but got %d x %d", rows, rows, r, c)
	}
	return g.Apply(Op{
		Name: "residual", Rows: rows, Cols: cols,
		Run: func(out Matrix, in []Matrix, _ Draws) {
			kernel.ParallelRows(out, func(i int) {
				kernel.AddScaled(out.Row(i), in[0].Row(i), -1, in[1].Row(i))
				kernel.Scale(out.Row(i), in[2].Data[i], out.Row(i))
			})
		},
		Gradients: []Gradient{
			func(_, grad *Node) *Node { return g.ScaleRows(grad, factors) },
			func(_, grad *Node) *Node { return g.ScaleRows(grad, g.Scale(factors, -1)) },
			func(_, grad *Node) *Node { return g.SumColumns(g.Mul(grad, g.Sub(a, b))) },
		},
	}, a, b, factors)
}

func fill(dst []float32, value float32) {
	for i := range dst {
		dst[i] = value
	}
}
