package baseline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
)

// LSA is latent semantic analysis: code = Components log(1 + counts). Unlike
// [PCA], it takes no mean away.
type LSA struct {
	Components dataset.Matrix // orthonormal rows: the leading right singular vectors
}

// FitLSA takes documents as rows of word counts.
func FitLSA(ctx context.Context, counts dataset.Rows, components int) (*LSA, error) {
	x, err := logCounts(counts)
	if err != nil {
		return nil, err
	}
	p, err := fitPCA(ctx, x, components)
	if err != nil {
		return nil, err
	}
	return &LSA{Components: p.Components}, nil
}

// Encode returns each document's code.
func (l *LSA) Encode(counts dataset.Rows) (dataset.Matrix, error) {
	x, err := logCounts(counts)
	if err == nil {
		err = x.expect(l.Components.Cols)
	}
	if err != nil {
		return matrix{}, err
	}
	return x.project(l.Components), nil
}

func logCounts(counts dataset.Rows) (*samples, error) {
	x, err := newSamples(counts)
	if err != nil {
		return nil, err
	}
	if err := x.within(0, hugest); err != nil {
		return nil, fmt.Errorf("%w, but LSA needs counts; use PCA for such data", err)
	}
	if !x.sparse {
		return newSamples(logRows{counts})
	}
	logs := x.byRow
	logs.Values = slices.Clone(logs.Values)
	log1p(logs.Values)
	return newSamples(logs)
}

type logRows struct{ dataset.Rows }

func (l logRows) ReadRow(i int, dst []float32) {
	l.Rows.ReadRow(i, dst)
	log1p(dst)
}

func log1p(values []float32) {
	for j, v := range values {
		if v != 0 {
			values[j] = float32(math.Log1p(float64(v)))
		}
	}
}
