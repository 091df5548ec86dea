package baseline

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// samples is a matrix X of checked rows, from each of which centre is taken away.
// For sparse rows that happens only in the products, so that they stay sparse.
type samples struct {
	rows    dataset.Rows
	n, cols int
	centre  []float32 // nil for none

	sparse   bool
	byRow    dataset.Sparse
	byColumn dataset.Sparse // made on first use

	sums, squares []float64 // of each column, before centring

	row         []float32 // for entries
	everyColumn []int32
}

// hugest keeps sums of squares within float32.
const hugest = 1e12

var errNoRows = errors.New("there are no rows, or they have no columns")

func newSamples(rows dataset.Rows) (*samples, error) {
	if rows == nil {
		return nil, errNoRows
	}
	x := &samples{rows: rows}
	if x.n, x.cols = rows.Dims(); x.n == 0 || x.cols == 0 {
		return nil, errNoRows
	}
	x.byRow, x.sparse = asSparse(rows)
	x.sums, x.squares = make([]float64, x.cols), make([]float64, x.cols)
	for i := range x.n {
		columns, values := x.entries(i)
		for k, value := range values {
			j, v := columns[k], float64(value)
			if !(math.Abs(v) <= hugest) {
				return nil, fmt.Errorf("row %d, column %d holds %v; fill in missing values and scale huge ones first", i+1, j+1, value)
			}
			x.sums[j] += v
			x.squares[j] += v * v
		}
	}
	return x, nil
}

// entries returns the stored values of row i, before centring, and their columns.
// They are good until the next call.
func (x *samples) entries(i int) (columns []int32, values []float32) {
	if x.sparse {
		first, end := x.byRow.Start[i], x.byRow.Start[i+1]
		return x.byRow.Columns[first:end], x.byRow.Values[first:end]
	}
	if x.row == nil {
		x.row, x.everyColumn = make([]float32, x.cols), make([]int32, x.cols)
		for j := range x.everyColumn {
			x.everyColumn[j] = int32(j)
		}
	}
	x.rows.ReadRow(i, x.row)
	return x.everyColumn, x.row
}

// within reports the first value outside a range that includes zero.
func (x *samples) within(low, high float32) error {
	for i := range x.n {
		columns, values := x.entries(i)
		for k, v := range values {
			if v < low || v > high {
				return fmt.Errorf("row %d, column %d holds %v", i+1, columns[k]+1, v)
			}
		}
	}
	return nil
}

func (x *samples) expect(cols int) error {
	if x.cols != cols {
		return fmt.Errorf("the rows have %d columns, but %d are expected", x.cols, cols)
	}
	return nil
}

// centredSamples takes each column's mean away.
func centredSamples(rows dataset.Rows) (*samples, error) {
	x, err := newSamples(rows)
	if err != nil {
		return nil, err
	}
	x.centre = make([]float32, x.cols)
	for j, sum := range x.sums {
		x.centre[j] = float32(sum / float64(x.n))
	}
	return x, nil
}

// samplesLike is for rows that a fitted model is applied to.
func samplesLike(rows dataset.Rows, cols int, centre []float32) (*samples, error) {
	x, err := newSamples(rows)
	if err != nil {
		return nil, err
	}
	x.centre = centre
	return x, x.expect(cols)
}

// scatter returns the sum of squares of column j of X.
func (x *samples) scatter(j int) float64 {
	if x.centre == nil {
		return x.squares[j]
	}
	c := float64(x.centre[j])
	return max(x.squares[j]-2*c*x.sums[j]+float64(x.n)*c*c, 0)
}

// blocks visits X in dense pieces, which visit may overwrite.
func (x *samples) blocks(ctx context.Context, visit func(first int, block matrix)) error {
	buffer := dataset.NewMatrix(min(max(1<<20/x.cols, 64), 2048, x.n), x.cols)
	for first := 0; first < x.n; first += buffer.Rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		block := buffer.Slice(0, min(buffer.Rows, x.n-first))
		kernel.ParallelRows(block, func(i int) {
			x.rows.ReadRow(first+i, block.Row(i))
			if x.centre != nil {
				kernel.AddScaled(block.Row(i), block.Row(i), -1, x.centre)
			}
		})
		visit(first, block)
	}
	return nil
}

// project returns X W'.
func (x *samples) project(w matrix) matrix {
	if x.sparse {
		out := sparseTimes(x.byRow, transpose(w))
		if x.centre != nil {
			addToRows(out, -1, abT(matrix{Rows: 1, Cols: x.cols, Data: x.centre}, w).Data)
		}
		return out
	}
	out := dataset.NewMatrix(x.n, w.Rows)
	_ = x.blocks(context.Background(), func(first int, block matrix) { // cannot be cancelled
		multiply(out.Slice(first, first+block.Rows), kernel.Term{A: block, B: w, TransB: true})
	})
	return out
}

// sweep returns Y' X in one reading of the rows. Y is X W' after edit, which may
// be nil, has changed it a run of rows at a time.
func (x *samples) sweep(ctx context.Context, w matrix, edit func(first int, y matrix)) (matrix, error) {
	if edit == nil {
		edit = func(int, matrix) {}
	}
	if !x.sparse {
		sum := make([]float64, len(w.Data))
		err := x.blocks(ctx, func(first int, block matrix) {
			for from, size := 0, max(1<<18/w.Rows, 64); from < block.Rows; from += size { // which bounds Y
				part := block.Slice(from, min(from+size, block.Rows))
				y := abT(part, w)
				edit(first+from, y)
				accumulate(sum, aTb(y, part).Data)
			}
		})
		return matrix{Rows: w.Rows, Cols: w.Cols, Data: convert[float32](sum)}, err
	}
	y := x.project(w)
	edit(0, y)
	out := transpose(sparseTimes(x.columns(), y))
	if x.centre != nil {
		for i, sum := range columnSums(y) {
			kernel.AddScaled(out.Row(i), out.Row(i), float32(-sum), x.centre)
		}
	}
	return out, ctx.Err()
}

func (x *samples) columns() dataset.Sparse {
	if x.byColumn.Start == nil {
		x.byColumn = transposeSparse(x.byRow)
	}
	return x.byColumn
}

// gramIsCheap says that forming X'X costs less than the sweeps that it saves.
func (x *samples) gramIsCheap() bool { return x.cols <= narrow || !x.sparse && x.cols <= 1024 }

// gram returns X'X.
func (x *samples) gram(ctx context.Context) (*mat.SymDense, error) {
	sum, part := make([]float64, x.cols*x.cols), dataset.NewMatrix(x.cols, x.cols)
	err := x.blocks(ctx, func(_ int, block matrix) {
		accumulate(sum, multiply(part, kernel.Term{A: block, B: block, TransA: true}).Data)
	})
	return mat.NewSymDense(x.cols, sum), err
}

// operator multiplies the rows of a matrix by a symmetric one.
type operator func(matrix) (matrix, error)

// gramOperator returns W -> W X'X.
func (x *samples) gramOperator(ctx context.Context) (operator, error) {
	if !x.gramIsCheap() {
		return func(w matrix) (matrix, error) { return x.sweep(ctx, w, nil) }, nil
	}
	gram, err := x.gram(ctx)
	g := matrix{Rows: x.cols, Cols: x.cols, Data: convert[float32](gram.RawSymmetric().Data)}
	return func(w matrix) (matrix, error) { return ab(w, g), ctx.Err() }, err
}
