package optimize

import (
	"cmp"
	"math"
	"slices"

	"github.com/strata/strata/internal/kernel"
)

// ridge, times the covariance's trace, keeps every direction within float32's reach.
const ridge = 1e-5

// basis follows the eigenvectors of a gradient's covariance over a run of its rows or columns.
type basis struct {
	block       *Block
	first, size int
	columns     bool

	covariance kernel.Matrix
	vectors    kernel.Matrix // orthonormal rows
	// turn takes coordinates from before the last refresh to after it.
	turn, turnSquared kernel.Matrix
}

// newBases cuts a block's rows or columns into even runs of at most span.
func newBases(b *Block, span int, columns bool) (bases []*basis) {
	total := b.Rows
	if columns {
		total = b.Cols
	}
	runs := max((total+span-1)/span, 1)
	length := min(((total+runs-1)/runs+15)&^15, span) // whole vectors are faster
	for first := 0; first < total; first += length {
		n := min(length, total-first)
		square := func() kernel.Matrix { return kernel.NewMatrix(n, n) }
		one := &basis{b, first, n, columns, square(), square(), square(), square()}
		for i := range n {
			one.vectors.Row(i)[i] = 1
		}
		bases = append(bases, one)
	}
	return bases
}

func (b *basis) observe(gradient []float32, w *workspace) {
	whole := kernel.Matrix{Rows: b.block.Rows, Cols: b.block.Cols, Data: gradient[b.block.Offset:][:b.block.Rows*b.block.Cols]}
	seen := w.matrix(0, b.size, b.size)
	if b.columns {
		strip := w.matrix(1, whole.Rows, b.size)
		for i := range whole.Rows {
			copy(strip.Row(i), whole.Row(i)[b.first:])
		}
		w.multiply(seen, strip, strip, true, false)
	} else {
		strip := whole.Slice(b.first, b.first+b.size)
		w.multiply(seen, strip, strip, false, true)
	}
	kernel.AddScaled(b.covariance.Data, seen.Data, covarianceKeep, b.covariance.Data)
}

// refresh makes one step of orthogonal iteration, with the largest eigenvalues first.
func (b *basis) refresh(w *workspace) {
	images, next := w.matrix(0, b.size, b.size), w.matrix(1, b.size, b.size)
	w.multiply(images, b.vectors, b.covariance, false, false)
	values, order, trace := make([]float64, b.size), make([]int, b.size), 0.0
	for i := range order {
		order[i], values[i] = i, kernel.Dot(images.Row(i), b.vectors.Row(i))
		trace += values[i]
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[j], values[i]) })
	scale := float32(1 / trace)
	if !(trace > 1e-30 && trace < 1e30) { // nothing to learn from: the vectors stay
		clear(images.Data)
		scale = 0
	}
	for k, i := range order {
		kernel.Scale(next.Row(k), scale, images.Row(i))
		kernel.AddScaled(next.Row(k), next.Row(k), ridge, b.vectors.Row(i))
	}
	orthonormalise(next)
	w.multiply(b.turn, next, b.vectors, false, true)
	kernel.Mul(b.turnSquared.Data, b.turn.Data, b.turn.Data)
	copy(b.vectors.Data, next.Data)
}

// orthonormalise is Gram-Schmidt, repeated for a row that loses most of its length.
func orthonormalise(m kernel.Matrix) {
	for i := range m.Rows {
		row := m.Row(i)
		length := kernel.Dot(row, row)
		for range 2 {
			for j := range i {
				kernel.AddScaled(row, row, float32(-kernel.Dot(row, m.Row(j))), m.Row(j))
			}
			before := length
			if length = kernel.Dot(row, row); length > before/100 {
				break
			}
		}
		kernel.Scale(row, float32(1/math.Sqrt(length)), row)
	}
}
