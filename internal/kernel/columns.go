package kernel

import "runtime"

// ColumnSums sets dst to the sum of the rows of m, added in order. It shares the
// columns of a large matrix among the threads.
func ColumnSums(dst []float32, m Matrix) {
	sameLength(len(dst), m.Cols)
	m.check("the matrix")
	clear(dst)
	parts := min(m.Rows*m.Cols/(2*valuesPerTask), m.Cols/stripCols)
	if parts < 2 {
		addRows(dst, m.Data, 0, m.Cols, m.Rows, m.Cols)
		return
	}
	p := takePlan() // for a task that needs no allocation
	defer p.release()
	p.product.At, p.product.Out.Data = m, dst
	p.across = divide(m.Cols, colUnit, min(parts, runtime.GOMAXPROCS(0)))
	distribute(p.across.parts, p.across.parts, p.columnsTask)
}

func (p *plan) sumColumns(_, task int) {
	m := p.product.At
	first, cols := p.across.part(task)
	// Threads that added straight into dst would fight over the cache line between them.
	var buffer [1024]float32
	for end := first + cols; first < end; first += len(buffer) {
		sums := buffer[:min(len(buffer), end-first)]
		clear(sums)
		addRows(sums, m.Data[first:], 0, m.Cols, m.Rows, len(sums))
		copy(p.product.Out.Data[first:], sums)
	}
}
