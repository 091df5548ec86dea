package baseline

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// whitener is a change of variables, w = inverse(U) v, after which a cost whose
// Hessian is near U'U = curvature X'X + penalty I curves alike in all directions.
// That saves L-BFGS most of its steps. For wide rows U is only the diagonal.
type whitener struct {
	factor   blas64.Triangular
	diagonal []float64 // of inverse(U), where there is no factor
}

func newWhitener(ctx context.Context, x *samples, curvature, penalty float64) (whitener, error) {
	if x.gramIsCheap() {
		gram, err := x.gram(ctx)
		if err != nil {
			return whitener{}, err
		}
		gram.ScaleSym(curvature, gram)
		for j := range x.cols {
			gram.SetSym(j, j, 1.0001*gram.At(j, j)+penalty) // the excess outweighs rounding
		}
		if factor, ok := lapack64.Potrf(gram.RawSymmetric()); ok {
			return whitener{factor: factor}, nil
		}
	}
	diagonal := make([]float64, x.cols)
	for j := range diagonal {
		diagonal[j] = 1 / math.Sqrt(curvature*x.scatter(j)+penalty)
	}
	return whitener{diagonal: diagonal}, nil
}

// apply turns rows of variables into weights, or with blas.Trans the weights'
// gradients into those of the variables.
func (w whitener) apply(rows []float64, how blas.Transpose) {
	for row := range slices.Chunk(rows, max(w.factor.N, len(w.diagonal))) {
		if w.diagonal != nil {
			floats.Mul(row, w.diagonal)
		} else {
			blas64.Trsv(how, w.factor, blas64.Vector{N: len(row), Inc: 1, Data: row})
		}
	}
}

// undo turns rows of weights into variables.
func (w whitener) undo(rows []float64) {
	for row := range slices.Chunk(rows, max(w.factor.N, len(w.diagonal))) {
		if w.diagonal != nil {
			floats.Div(row, w.diagonal)
		} else {
			blas64.Trmv(blas.NoTrans, w.factor, blas64.Vector{N: len(row), Inc: 1, Data: row})
		}
	}
}
