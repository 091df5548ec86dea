package kernel

import "sync"

// Blocks is a matrix of equal blocks, each Rows x Cols. Block i starts at i·Step, and its rows are Stride apart.
type Blocks struct {
	Data                     []float32
	Rows, Cols, Stride, Step int
}

// SideBySide cuts m into so many groups of columns.
func SideBySide(m Matrix, groups int) Blocks {
	return Blocks{m.Data, m.Rows, m.Cols / groups, m.Cols, m.Cols / groups}
}

// Stacked cuts m into so many groups of rows.
func Stacked(m Matrix, groups int) Blocks {
	return Blocks{m.Data, m.Rows / groups, m.Cols, m.Cols, len(m.Data) / groups}
}

var groupScratch = sync.Pool{New: func() any { return new(scratch) }}

// MultiplyBlocks sets each block of out to op(a's block) op(b's block), in float32.
// Each element is one chain of multiply-adds, whatever the threads.
func MultiplyBlocks(out, a, b Blocks, groups int, transA, transB bool) {
	depth, strips := a.Cols, ceilDiv(out.Cols, stripCols)
	if transA {
		depth = a.Rows
	}
	grain := threadWork / (out.Rows * min(out.Cols, stripCols) * depth)
	Parallel(groups*strips, grain, func(first, end int) {
		s := groupScratch.Get().(*scratch)
		defer groupScratch.Put(s)
		s.start, s.strip, s.sums = aligned(s.start, stripCols), aligned(s.strip, depth*stripCols), aligned(s.sums, out.Rows*stripCols)
		clear(s.start)
		for task := first; task < end; task++ {
			group, col := task/strips, task%strips*stripCols
			cols := min(stripCols, out.Cols-col)
			width := roundUp(cols, colUnit)
			left, stride, right := a.Data[group*a.Step:], a.Stride, b.Data[group*b.Step:]
			if transA {
				if s.piece = aligned(s.piece, out.Rows*depth); col == 0 || task == first {
					transposeAny(s.piece, left, depth, a.Stride, depth, out.Rows)
				}
				left, stride = s.piece, depth
			}
			if transB {
				transposeAny(s.strip, right[col*b.Stride:], width, b.Stride, cols, depth)
			} else {
				pack(s.strip, right[col:], width, b.Stride, depth, cols)
			}
			dense(s.sums, s.start, left, s.strip, width, 0, stride, width, out.Rows, cols, depth)
			copyBlock(out.Data[group*out.Step+col:], s.sums, out.Stride, width, out.Rows, cols)
		}
	})
}
