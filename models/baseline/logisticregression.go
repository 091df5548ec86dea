package baseline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// LogisticRegression is a linear classifier of any number of classes: p = softmax(Weights x + Bias).
type LogisticRegression struct {
	Weights dataset.Matrix // a row for each class
	Bias    []float32
}

// LogisticRegressionOptions tunes [FitLogisticRegression]. The zero value works.
type LogisticRegressionOptions struct {
	// Penalty times half the squared weights is added to the summed cross-entropy.
	// Zero means 1, which suits standardised columns.
	Penalty float64
	// Passes limits the readings of the rows. Zero allows 500 for small data,
	// falling to 25 for large, where the answers settle long before the weights.
	Passes int
}

// FitLogisticRegression learns to predict the labels, which run from 0 to classes-1.
func FitLogisticRegression(ctx context.Context, rows dataset.Rows, labels []int, classes int, o LogisticRegressionOptions) (*LogisticRegression, error) {
	x, err := centredSamples(rows)
	if err != nil {
		return nil, err
	}
	if len(labels) != x.n {
		return nil, fmt.Errorf("there are %d rows, but %d labels", x.n, len(labels))
	}
	if _, err := dataset.OneHot(labels, classes); err != nil {
		return nil, err
	}
	if !(o.Penalty >= 0 && o.Penalty <= hugest) || o.Passes < 0 {
		return nil, fmt.Errorf("the penalty is %v and the passes are %d; both must be finite and not negative", o.Penalty, o.Passes)
	}
	if o.Penalty == 0 {
		o.Penalty = 1
	}
	if o.Passes == 0 {
		work := float64(x.n) * float64(x.cols)
		if x.sparse {
			work = 20 * float64(len(x.byRow.Values)+x.cols)
		}
		if classes > 32 { // the softmax costs about as much as 100 columns
			work = (work + 100*float64(x.n)) * float64(classes) / 32
		}
		o.Passes = int(min(max(1e9/work, 25), 500))
	}
	f := softmaxFit{x: x, labels: labels, classes: classes, penalty: o.Penalty}
	if f.whiten, err = newWhitener(ctx, x, typicalCurvature, o.Penalty); err != nil {
		return nil, err
	}
	best, err := minimise(make([]float64, classes*(x.cols+1)), o.Passes, func(at, gradient []float64) (float64, error) {
		return f.cost(ctx, at, gradient)
	})
	if err != nil {
		return nil, err
	}
	w, bias := f.unpack(best)
	return &LogisticRegression{Weights: w, Bias: uncentre(bias, w, x.centre)}, nil
}

// typicalCurvature is p(1-p) for a row of a fitted model, roughly. It affects only the speed.
const typicalCurvature = 0.02

// softmaxFit is the cost as a function of the biases, followed by the whitened weights.
type softmaxFit struct {
	x       *samples
	labels  []int
	classes int
	penalty float64
	whiten  whitener
}

func (f softmaxFit) biasScale() float64 { return 1 / math.Sqrt(typicalCurvature*float64(f.x.n)) }

func (f softmaxFit) unpack(at []float64) (w matrix, bias []float32) {
	at = slices.Clone(at)
	floats.Scale(f.biasScale(), at[:f.classes])
	f.whiten.apply(at[f.classes:], blas.NoTrans)
	return matrix{Rows: f.classes, Cols: f.x.cols, Data: convert[float32](at[f.classes:])}, convert[float32](at[:f.classes])
}

func (f softmaxFit) cost(ctx context.Context, at, gradient []float64) (float64, error) {
	w, bias := f.unpack(at)
	costs, biasGradient := make([]float64, f.x.n), gradient[:f.classes]
	clear(biasGradient)
	g, err := f.x.sweep(ctx, w, func(first int, y matrix) {
		kernel.Parallel(y.Rows, 128, func(from, end int) {
			for i := from; i < end; i++ {
				row, label := y.Row(i), f.labels[first+i]
				kernel.AddScaled(row, row, 1, bias)
				right := float64(row[label])
				costs[first+i] = softmax(row) - right
				row[label]--
			}
		})
		floats.AddScaled(biasGradient, f.biasScale(), columnSums(y))
	})
	for i, value := range g.Data {
		gradient[f.classes+i] = float64(value) + f.penalty*float64(w.Data[i])
	}
	f.whiten.apply(gradient[f.classes:], blas.Trans)
	return floats.Sum(costs) + f.penalty/2*kernel.Dot(w.Data, w.Data), err
}

// softmax turns logits into probabilities, and returns log sum exp of the logits.
func softmax(row []float32) float64 {
	top := row[0]
	for _, logit := range row {
		if logit > top { // several times as fast as max
			top = logit
		}
	}
	for j := range row {
		row[j] -= top
	}
	kernel.Exp(row, row)
	sum := kernel.Sum(row)
	kernel.Scale(row, float32(1/sum), row)
	return float64(top) + math.Log(sum)
}

// Probabilities returns a column for each class.
func (c *LogisticRegression) Probabilities(rows dataset.Rows) (dataset.Matrix, error) {
	p, err := affine(rows, c.Weights, c.Bias)
	for i := range p.Rows {
		softmax(p.Row(i))
	}
	return p, err
}

// Predict returns each row's likeliest class.
func (c *LogisticRegression) Predict(rows dataset.Rows) ([]int, error) {
	x, err := samplesLike(rows, c.Weights.Cols, nil)
	if err != nil {
		return nil, err
	}
	indices, labels := make([]int, x.n), make([]int, 0, x.n)
	for i := range indices {
		indices[i] = i
	}
	for part := range slices.Chunk(indices, 1<<18/(len(c.Bias)+1)+1) { // which bounds the logits' memory
		logits, err := affine(dataset.Select(rows, part), c.Weights, c.Bias)
		if err != nil {
			return nil, err
		}
		for i := range logits.Rows {
			labels = append(labels, kernel.Largest(logits.Row(i)))
		}
	}
	return labels, nil
}
