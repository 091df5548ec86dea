package graph

// view is the form of an op whose result is a run of its input's storage. That
// is safe because no op of a compiled program writes to an input.
type view struct{ offset int }

// StopGradient returns x as a constant: nothing is trained through it.
func (g *Graph) StopGradient(x *Node) *Node {
	g.own(x)
	return g.Apply(Op{Name: "stop gradient", shape: append([]int{}, x.Shape()...), form: view{}}, x)
}

// Part returns the rows x cols matrix that starts at an offset in x, without
// copying. An op with several results packs them into one for Part to name.
// No gradient passes through it.
func (g *Graph) Part(name string, x *Node, offset, rows, cols int) *Node {
	g.own(x)
	if size := x.Shape().TotalSize(); offset < 0 || offset+rows*cols > size {
		g.failf("%s needs the elements %d to %d, but there are %d", name, offset, offset+rows*cols, size)
	}
	return g.Apply(Op{Name: name, Rows: rows, Cols: cols, form: view{offset}}, x)
}

// Columns returns the columns of x from first up to end.
func (g *Graph) Columns(x *Node, first, end int) *Node {
	width := g.width(x)
	if first < 0 || end > width || first >= end {
		g.failf("cannot take the columns %d up to %d of %d", first, end, width)
	}
	op := g.rowwise("columns", end-first, func(out, x, _ []float32) { copy(out, x[first:end]) }, x)
	op.Gradients = []Gradient{func(_, grad *Node) *Node {
		return g.Apply(g.rowwise("pad", width, func(out, grad, _ []float32) {
			clear(out)
			copy(out[first:], grad)
		}, grad), grad)
	}}
	return g.Apply(op, x)
}

// Concat puts the columns of b after those of a.
func (g *Graph) Concat(a, b *Node) *Node {
	left, right := g.width(a), g.width(b)
	rowsA, _ := Dims(a)
	if rowsB, _ := Dims(b); rowsA != rowsB {
		g.failf("cannot put %d rows beside %d", rowsB, rowsA)
	}
	op := g.rowwise("concat", left+right, func(out, a, b []float32) { copy(out[copy(out, a):], b) }, a, b)
	op.Gradients = []Gradient{
		func(_, grad *Node) *Node { return g.Columns(grad, 0, left) },
		func(_, grad *Node) *Node { return g.Columns(grad, left, left+right) },
	}
	return g.Apply(op, a, b)
}
