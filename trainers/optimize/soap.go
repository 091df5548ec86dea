package optimize

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/strata/strata/internal/kernel"
)

// SOAP is Adam in the eigenbases of each weight matrix's gradient G (Vyas et al.
// 2024). With the rows of L and R the eigenvectors of the running means of G·Gᵀ
// and Gᵀ·G:
//
//	W ← W + Lᵀ · Adam(L·G·Rᵀ) · R
//
// The units of a layer rise and fall together, which slows Adam down; in these
// bases they do not. L and R are block-diagonal, to keep a step cheap. Biases and
// tables of embeddings get plain Adam.
type SOAP struct {
	Adam
	// Span is the most rows or columns that one basis covers. Zero means 128. A
	// step costs about as much as the gradient of 1.5 times as many examples.
	Span int
}

const (
	// The bases follow the gradient closely at first, and then every so many steps.
	refreshSteps = 20
	// The covariances take in every so many gradients, and keep this much of themselves.
	observeSteps   = 4
	covarianceKeep = 0.9
)

// Start implements [Optimizer].
func (o SOAP) Start(p Problem) (Stepper, error) {
	if o.Span < 0 {
		return nil, fmt.Errorf("the span of SOAP is %d; expected 1 or more", o.Span)
	}
	plain, err := o.Adam.Start(p)
	if err != nil {
		return nil, err
	}
	s := &soap{adam: plain.(*adam), span: cmp.Or(o.Span, 128), gradient: make([]float32, len(p.X))}
	s.adam.sink = func(b *Block, offset int, direction []float32) {
		if b.Bias || b.Sparse {
			s.adam.update(b, offset, direction)
		} else {
			copy(s.gradient[offset:], direction)
		}
	}
	for i := range p.Blocks {
		if !p.Blocks[i].Bias && !p.Blocks[i].Sparse {
			s.cut(&p.Blocks[i])
		}
	}
	return s, nil
}

type soap struct {
	adam     *adam // whose moments for weights lie tile after tile, in the bases
	span     int
	gradient []float32
	bases    []*basis
	tiles    []tile
	scratch  sync.Pool
}

// tile is the part of a weight matrix that two bases cover.
type tile struct {
	left, right *basis
	moments     int // offset
}

func (s *soap) cut(b *Block) {
	lefts, rights := newBases(b, s.span, false), newBases(b, s.span, true)
	s.bases = append(append(s.bases, lefts...), rights...)
	offset := b.Offset
	for _, left := range lefts {
		for _, right := range rights {
			s.tiles, offset = append(s.tiles, tile{left, right, offset}), offset+left.size*right.size
		}
	}
}

func (s *soap) State() map[string][]float32 {
	state := s.adam.State()
	for i, b := range s.bases {
		state[fmt.Sprint("covariance/", i)], state[fmt.Sprint("basis/", i)] = b.covariance.Data, b.vectors.Data
	}
	return state
}

func (s *soap) Step(at Clock) (float64, error) {
	rate, err := s.adam.Step(at)
	if err != nil {
		return 0, err
	}
	early := at.Step < refreshSteps
	observe, refresh := early || at.Step%observeSteps == 0, at.Step%refreshSteps == 0 || early && at.Step&(at.Step-1) == 0
	if observe {
		s.each(len(s.bases), func(i int, w *workspace) {
			if s.bases[i].observe(s.gradient, w); refresh {
				s.bases[i].refresh(w)
			}
		})
	}
	s.each(len(s.tiles), func(i int, w *workspace) {
		if refresh {
			s.turnMoments(s.tiles[i], w)
		}
		s.update(s.tiles[i], w)
	})
	return rate, nil
}

func (s *soap) each(n int, body func(i int, w *workspace)) {
	kernel.Parallel(n, 1, func(first, end int) {
		w, ok := s.scratch.Get().(*workspace)
		if !ok {
			w = new(workspace)
		}
		defer s.scratch.Put(w)
		for i := first; i < end; i++ {
			body(i, w)
		}
	})
}

func (t tile) in(vector []float32) kernel.Matrix {
	return kernel.Matrix{Rows: t.left.size, Cols: t.right.size, Data: vector[t.moments:][:t.left.size*t.right.size]}
}

// row returns row i of the tile in a vector that is laid out like X.
func (t tile) row(vector []float32, i int) []float32 {
	b := t.left.block
	return vector[b.Offset+(t.left.first+i)*b.Cols+t.right.first:][:t.right.size]
}

func (s *soap) update(t tile, w *workspace) {
	g, between := w.matrix(0, t.left.size, t.right.size), w.matrix(1, t.left.size, t.right.size)
	for i := range g.Rows {
		copy(g.Row(i), t.row(s.gradient, i))
	}
	w.multiply(between, t.left.vectors, g, false, false)
	w.multiply(g, between, t.right.vectors, false, true)

	step := s.adam.coefficients(t.left.block)
	shrink := step.Shrink
	step.Shrink = 0 // so that the step itself comes out
	kernel.Adam(between.Data, t.in(s.adam.mean).Data, t.in(s.adam.square).Data, g.Data, &step)

	w.multiply(g, t.left.vectors, between, true, false)
	w.multiply(between, g, t.right.vectors, false, false)
	for i := range g.Rows {
		x := t.row(s.adam.problem.X, i)
		kernel.AddScaled(x, between.Row(i), shrink, x)
	}
}

// turnMoments carries the moments over to the new bases: the mean exactly, and
// the squares as if the old coordinates were independent.
func (s *soap) turnMoments(t tile, w *workspace) {
	mean, square, between := t.in(s.adam.mean), t.in(s.adam.square), w.matrix(1, t.left.size, t.right.size)
	w.multiply(between, t.left.turn, mean, false, false)
	w.multiply(mean, between, t.right.turn, false, true)
	w.multiply(between, t.left.turnSquared, square, false, false)
	w.multiply(square, between, t.right.turnSquared, false, true)
}

// workspace is one thread's scratch memory.
type workspace struct {
	storage [2][]float32
	product kernel.Product
}

func (w *workspace) matrix(slot, rows, cols int) kernel.Matrix {
	if len(w.storage[slot]) < rows*cols {
		w.storage[slot] = make([]float32, rows*cols)
	}
	return kernel.Matrix{Rows: rows, Cols: cols, Data: w.storage[slot][:rows*cols]}
}

func (w *workspace) multiply(out, a, b kernel.Matrix, transA, transB bool) {
	w.product.Terms, w.product.Out = append(w.product.Terms[:0], kernel.Term{A: a, B: b, TransA: transA, TransB: transB}), out
	kernel.Multiply(&w.product)
}
