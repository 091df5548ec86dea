package neighbours

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

const (
	// A window is cut into so many parts, and its last steps tell how rough it is.
	parts, roughSteps = 4, 3
	// stillest is the share of its usual roughness below which an input counts as stuck.
	stillest = 1e-3
	// leastPresent is the share of its cells that a summary needs.
	leastPresent = 0.9
)

// window turns the inputs into features. Raw windows would drown a small shift in the
// noise of all their cells, and a stuck sensor would be nearer than ever to the others.
// So each input gives its last value, its mean over the window and over each part of that,
// and the logarithm of its last steps' mean square.
type window struct {
	// The inputs are length rows of width values, the latest last.
	length, width int
	// floor has the least roughness of each input.
	floor *graph.Param
}

// means has a row of weights over the window for each summary but the roughness.
func (w window) means() dataset.Matrix {
	spans := [][2]int{{w.length - 1, w.length}, {0, w.length}}
	for i, n := 0, min(parts, w.length); i < n; i++ {
		if span := [2]int{i * w.length / n, (i + 1) * w.length / n}; !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	weights := dataset.NewMatrix(len(spans), w.length)
	for i, span := range spans {
		for j := span[0]; j < span[1]; j++ {
			weights.Row(i)[j] = 1 / float32(span[1]-span[0])
		}
	}
	return weights
}

// latest returns a field's values for the row itself.
func (w window) latest(g *graph.Graph, field string) *graph.Node {
	if w.length == 1 {
		return g.Input(field)
	}
	return g.Columns(g.Input(field), (w.length-1)*w.width, w.length*w.width)
}

func (w window) features(g *graph.Graph) (features, present *graph.Node) {
	defer g.Scope("features", "")()
	x, present := g.Input(dataset.Input), g.Shift(g.Scale(g.Input(dataset.Missing), -1), 1)
	if w.length == 1 {
		return x, present
	}
	means, enough := w.pool(g, w.means(), x, present)
	rough, known := w.roughness(g, x, present)
	return g.Concat(means, g.Log(g.Add(rough, g.Param(w.floor)))), g.Concat(enough, known)
}

func (w window) roughness(g *graph.Graph, x, present *graph.Node) (squares, known *graph.Node) {
	steps, end := min(roughSteps, w.length-1), w.length*w.width
	later := func(x *graph.Node) *graph.Node { return g.Columns(x, end-steps*w.width, end) }
	earlier := func(x *graph.Node) *graph.Node { return g.Columns(x, end-(steps+1)*w.width, end-w.width) }
	step := g.Sub(later(x), earlier(x))
	return w.pool(g, dataset.Matrix{Rows: 1, Cols: steps, Data: slices.Repeat([]float32{1 / float32(steps)}, steps)}, g.Mul(step, step), g.Mul(later(present), earlier(present)))
}

// pool returns weighted means over time of the values that are present, and which have enough of them.
func (w window) pool(g *graph.Graph, weights dataset.Matrix, x, present *graph.Node) (means, enough *graph.Node) {
	share := w.over(g, weights, present)
	return g.Div(w.over(g, weights, g.Mul(x, present)), g.Shift(share, tiny)), g.Less(g.Constant(leastPresent-1e-3), share)
}

// over multiplies the blocks of x, each as wide as a row of the series, by a matrix of weights.
func (w window) over(g *graph.Graph, weights dataset.Matrix, x *graph.Node) *graph.Node {
	rows, _ := graph.Dims(x)
	blocks := g.Affine(g.ConstantMatrix(weights), g.Reshape(g.Transpose(x), weights.Cols, w.width*rows), nil)
	return g.Transpose(g.Reshape(blocks, weights.Rows*w.width, rows))
}

// gather adds up the values of each input's features.
func (w window) gather(g *graph.Graph, values *graph.Node) *graph.Node {
	_, width := graph.Dims(values)
	if n := width / w.width; n > 1 {
		return w.over(g, dataset.Matrix{Rows: 1, Cols: n, Data: slices.Repeat([]float32{1}, n)}, values)
	}
	return values
}

// steadiness is near 1 for values that keep their level from one quarter to the next, and near 0
// for those that drift. These have shown little of their range, so a new level means little.
func steadiness(values []float64) float64 {
	var levels []float64
	for quarter := range slices.Chunk(values, len(values)/4+1) {
		levels = append(levels, stat.Mean(quarter, nil))
	}
	all := stat.PopVariance(values, nil)
	if !(all > 0) {
		return 1
	}
	within := max(1-stat.PopVariance(levels, nil)/all, 0)
	return within * within
}
