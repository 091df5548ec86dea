// Package neighbours makes an anomaly detector of a bounded memory of rows.
//
// A row's score is how far it lies from the rows that are most like it. No one
// measure of that suits all data, so three measures in each of three views are
// averaged, each in units of its mean over the remembered rows. What the training
// rows never held comes on top. docs/anomalies.md has the reasons and the figures.
package neighbours

import (
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models/internal/task"
)

const (
	// The closest rows give a plain distance, and the nearby ones a plane.
	closest, nearby = 3, 16
	// ridge keeps a row's mix of its nearby rows from reaching far beyond them.
	ridge = 0.5
	// The crowd is the nearest twelfth of a sample, and so outnumbers a cluster of anomalies.
	crowdSample, crowdShare = 256, 12
	// farthest is in deviations, and keeps the squares of products within float32.
	farthest = 1e6
	tiny     = 1e-20
)

// The views, and the measures in each.
const (
	standardView, compressedView, whitenedView, views = 0, 1, 2, 3
	crowdMeasure, measures                            = 2, 3 // after those by the plane and by the closest rows
)

var (
	viewNames = [views]string{"standard view", "compressed view", "whitened view"}
	// Whitening and the crowd each help some data much, and cost other data a little.
	viewWeights, measureWeights = [views]float64{0.4, 0.4, 0.2}, [measures]float64{0.4, 0.4, 0.2}
)

// detector holds what the graph reads. Its features are the inputs, or a window's summaries.
type detector struct {
	window
	novelty

	// The standard view is (feature − centre) · scale · trust, and memory holds rows without the trust.
	centre, scale, trust, memory *graph.Param
	// The compressed view is asinh((standard − median) · narrow) · trust.
	median, narrow *graph.Param
	// The whitened view is compressed · (rest + axesᵀ · stretch).
	axes, stretch, rest *graph.Param
	// seen has the memory in the other two views, which would take long to work out for each batch.
	seen [views]*graph.Param
	// weights has each measure's factor, and alarm is the score of what was never seen.
	weights, alarm *graph.Param
}

// findings is what the graph knows of a batch.
type findings struct {
	// filled holds the standardised features, with the nearest row's for those that are missing.
	filled *graph.Node
	// crowds has a column for each view, and measures one for each measure in each view.
	crowds, measures *graph.Node
	// blame has a part of the distance for each feature.
	blame *graph.Node
}

// define is the graph of the model file.
func (d *detector) define(g *graph.Graph) {
	found, novel := d.search(g), d.novel(g, d.window)
	defer g.Scope("result", "")()
	distance := d.distance(g, found)
	parts := d.gather(g, g.Mul(found.blame, g.Div(distance, g.Shift(g.SumColumns(found.blame), tiny))))
	novel = g.Mul(novel, g.Param(d.alarm))
	g.Output(task.Score, g.Add(distance, g.SumColumns(novel)))
	g.Output(task.ScoreParts, g.Add(parts, novel))
}

func (d *detector) distance(g *graph.Graph, found findings) *graph.Node {
	return g.SumColumns(g.Mul(found.measures, g.Param(d.weights)))
}

func (d *detector) standardise(g *graph.Graph) (z, present *graph.Node) {
	features, present := d.features(g)
	defer g.Scope("standardise", "")()
	z = g.Clip(g.Mul(g.Sub(features, g.Param(d.centre)), g.Param(d.scale)), -farthest, farthest)
	return g.Mul(z, present), present
}

func (d *detector) view(g *graph.Graph, view int, z *graph.Node) *graph.Node {
	if view != standardView {
		z = asinh(g, g.Mul(g.Sub(z, g.Param(d.median)), g.Param(d.narrow)))
	}
	if z = g.Mul(z, g.Param(d.trust)); view == whitenedView {
		z = g.Add(g.Mul(z, g.Param(d.rest)), g.Affine(g.AffineTransposed(z, g.Param(d.axes), nil), g.Param(d.stretch), nil))
	}
	return z
}

func asinh(g *graph.Graph, x *graph.Node) *graph.Node {
	size := g.Log(g.Add(g.Abs(x), g.Sqrt(g.Shift(g.Mul(x, x), 1))))
	return g.Where(g.Less(x, g.Constant(0)), g.Scale(size, -1), size)
}

// search looks for the batch's neighbours in each view. The first goes by the features that
// are present, and fills in the others. A row that is itself remembered does not count as its
// own neighbour, so that training rows get the scores that they would have as new ones.
func (d *detector) search(g *graph.Graph) (found findings) {
	z, present := d.standardise(g)
	memory, remembered := g.Param(d.memory), d.memory.Value.Rows
	k, sample := min(nearby, remembered-1), min(crowdSample, remembered)
	var self *graph.Node
	for view := range views {
		end := g.Scope(viewNames[view], "")
		x := d.view(g, view, z)
		var rows, closeness *graph.Node // |x|² − |x − row|²
		if view == standardView {
			rows = d.view(g, view, memory)
			closeness = g.Sub(g.AffineTransposed(g.Scale(x, 2), rows, nil), g.AffineTransposed(present, g.Mul(rows, rows), nil))
		} else {
			rows = g.Param(d.seen[view])
			closeness = g.AffineTransposed(g.Scale(x, 2), rows, g.Reshape(g.Scale(g.SumColumns(g.Mul(rows, rows)), -1), 1, remembered))
		}
		length := g.SumColumns(g.Mul(x, x))
		_, ids := g.TopK(closeness, k+1)
		if view == standardView {
			first := g.Columns(ids, 0, 1)
			same := g.Less(g.SquaredError(z, g.Mul(present, g.Lookup(memory, first))), g.Constant(1e-8*float32(d.memory.Value.Cols)))
			self = g.Where(same, first, g.Constant(-1))
		}
		ids = without(g, self, ids, ids)
		near := g.Lookup(rows, g.Transpose(ids))
		if view == standardView {
			z, near = g.Where(present, z, g.Lookup(memory, g.Columns(ids, 0, 1))), g.Mul(near, flat(g, present))
			found.filled = z
		}
		values, crowd := g.TopK(g.Columns(closeness, 0, sample), max(sample/crowdShare, 1)+1)
		far := g.Sqrt(g.Clip(g.Sub(length, meanColumn(g, without(g, self, crowd, values))), 0, math.Inf(1)))
		found.crowds = beside(g, found.crowds, far)
		for measure, squares := range []*graph.Node{offPlane(g, x, near), offClosest(g, x, near)} {
			size := g.Sqrt(g.SumColumns(squares))
			weight := g.Columns(g.Param(d.weights), view*measures+measure, view*measures+measure+1)
			blame := g.Mul(squares, g.Div(weight, g.Shift(size, tiny)))
			if found.measures = beside(g, found.measures, size); found.blame != nil {
				blame = g.Add(found.blame, blame)
			}
			found.blame = blame
		}
		found.measures = beside(g, found.measures, far)
		end()
	}
	return found
}

// offClosest returns each feature's mean squared distance from the closest rows.
func offClosest(g *graph.Graph, x, neighbours *graph.Node) *graph.Node {
	k, width := graph.Dims(neighbours)
	apart := g.Sub(g.Part("closest", neighbours, 0, min(closest, k), width), flat(g, x))
	return meanOf(g, g.Mul(apart, apart), x)
}

// offPlane returns each feature's part of
//
//	min |Σ wᵢ (nᵢ − x)|² + λ |w|²   over the w that sum to 1,
//
// where λ is ridge times the mean squared distance from x to the neighbours nᵢ. That is the
// error of a locally linear reconstruction. It takes one exact step of steepest descent from
// equal weights, since further ones find no more anomalies.
func offPlane(g *graph.Graph, x, neighbours *graph.Node) *graph.Node {
	k, _ := graph.Dims(neighbours)
	rows, width := graph.Dims(x)
	mean := meanOf(g, neighbours, x)
	residual, centred := g.Sub(mean, x), g.Sub(neighbours, flat(g, mean))
	penalty := g.Scale(g.Add(g.Mul(residual, residual), meanOf(g, g.Mul(centred, centred), x)), ridge)

	slope := g.SumColumns(g.Reshape(g.Mul(centred, flat(g, residual)), k*rows, width))
	steepness := g.Reshape(g.SumRows(g.Reshape(g.Mul(slope, slope), k, rows)), rows, 1)
	move := g.Reshape(g.SumRows(g.Reshape(g.Mul(g.Reshape(centred, k*rows, width), slope), k, rows*width)), rows, width)
	step := g.Div(steepness, g.Shift(g.Add(g.SumColumns(g.Mul(move, move)), g.Mul(g.SumColumns(penalty), steepness)), tiny))

	residual = g.Sub(residual, g.Mul(move, step))
	return g.Add(g.Mul(residual, residual), g.Mul(penalty, g.Shift(g.Mul(g.Mul(steepness, step), step), 1/float64(k))))
}

// without drops from each row of values the one whose id is self, or else the last.
func without(g *graph.Graph, self, ids, values *graph.Node) *graph.Node {
	_, n := graph.Dims(ids)
	upTo := dataset.NewMatrix(n, n-1)
	for i := range n {
		for j := i; j < n-1; j++ {
			upTo.Row(i)[j] = 1
		}
	}
	passed := g.Affine(g.Where(g.Sub(ids, self), g.Constant(0), g.Constant(1)), g.ConstantMatrix(upTo), nil)
	return g.Where(passed, g.Columns(values, 1, n), g.Columns(values, 0, n-1))
}

// flat returns a batch as one row of a stack. A stack's i-th row has the i-th neighbours of the whole batch, side by side.
func flat(g *graph.Graph, x *graph.Node) *graph.Node {
	rows, width := graph.Dims(x)
	return g.Reshape(x, 1, rows*width)
}

// meanOf returns the mean of a stack, in the shape of a batch.
func meanOf(g *graph.Graph, stack, batch *graph.Node) *graph.Node {
	k, _ := graph.Dims(stack)
	rows, width := graph.Dims(batch)
	return g.Scale(g.Reshape(g.SumRows(stack), rows, width), 1/float64(k))
}

func meanColumn(g *graph.Graph, x *graph.Node) *graph.Node {
	_, width := graph.Dims(x)
	return g.Scale(g.SumColumns(x), 1/float64(width))
}

// beside is Concat where a may be nil.
func beside(g *graph.Graph, a, b *graph.Node) *graph.Node {
	if a == nil {
		return b
	}
	return g.Concat(a, b)
}
