package ensemble

import (
	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// The values of a kind's copies stand side by side, fold after fold. Products with
// matrices of 0 and 1 repeat and sum them.

// ones returns a constant that is 1 where the condition holds.
func ones(g *graph.Graph, rows, cols int, where func(i, j int) bool) *graph.Node {
	m := dataset.NewMatrix(rows, cols)
	for k := range m.Data {
		if where(k/cols, k%cols) {
			m.Data[k] = 1
		}
	}
	return g.ConstantMatrix(m)
}

// tiled puts so many copies of x side by side.
func tiled(g *graph.Graph, x *graph.Node, times int) *graph.Node {
	_, cols := graph.Dims(x)
	return g.Affine(x, ones(g, cols, cols*times, func(i, j int) bool { return j%cols == i }), nil)
}

// stretched repeats each column of x so many times.
func stretched(g *graph.Graph, x *graph.Node, times int) *graph.Node {
	_, cols := graph.Dims(x)
	return g.Affine(x, ones(g, cols, cols*times, func(i, j int) bool { return j/times == i }), nil)
}

// runSums adds up each run of so many columns.
func runSums(g *graph.Graph, x *graph.Node, run int) *graph.Node {
	_, cols := graph.Dims(x)
	if run == 1 {
		return x
	}
	return g.Affine(x, ones(g, cols, cols/run, func(i, j int) bool { return i/run == j }), nil)
}

// weighted sums the equal parts of x, each times its column of weights.
func weighted(g *graph.Graph, x, weights *graph.Node) *graph.Node {
	_, cols := graph.Dims(x)
	_, parts := graph.Dims(weights)
	size := cols / parts
	x = g.Mul(x, stretched(g, weights, size))
	sum := g.Columns(x, 0, size)
	for first := size; first < cols; first += size {
		sum = g.Add(sum, g.Columns(x, first, first+size))
	}
	return sum
}

// costs returns a column for each answer in a, which has any number of them.
func (e *Ensemble) costs(g *graph.Graph, a *graph.Node) *graph.Node {
	_, cols := graph.Dims(a)
	target := tiled(g, g.Input(dataset.Target), cols/e.outputs)
	if !e.classifies() {
		return runSums(g, e.cost.Of(g, g.Sub(a, target)), e.outputs)
	}
	const largest = 60 // whose exponential is finite
	a = g.Clip(a, -largest, largest)
	return g.Sub(g.Log(runSums(g, g.Exp(a), e.outputs)), runSums(g, g.Mul(a, target), e.outputs))
}

// minimize trains each copy on the rows outside its fold, and reports the mean cost on those inside.
func (e *Ensemble) minimize(g *graph.Graph, kind string, costs *graph.Node) {
	_, cols := graph.Dims(costs)
	held := stretched(g, g.Input(Fold), cols/e.folds)
	g.Minimize(g.Mean(g.Mul(costs, g.Shift(g.Scale(held, -1), 1))))
	g.Report(heldOut(kind), g.Mean(g.Scale(g.Mul(costs, held), float64(e.folds)/float64(cols))))
}

func heldOut(kind string) string { return "held_out_" + kind }
