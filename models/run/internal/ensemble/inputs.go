package ensemble

import "github.com/strata/strata/graph"

// inputsScope holds what [Ensemble.measure] finds. A parameter that the data has no use for is absent.
const inputsScope = "inputs"

// inputs are what all members share.
type inputs struct {
	// features are the data's inputs, then marks for filled-in cells, then the dates' cycles.
	features *graph.Node
	clipped  *graph.Node
	// rotated are the features along their principal axes, and variances is a row with the variance along each.
	rotated, variances *graph.Node
	// numbers are the inputs with more than two values, or nil.
	numbers *graph.Node
}

// fixed returns a measurement, or nil.
func (e *Ensemble) fixed(g *graph.Graph, name string) *graph.Node {
	if p := e.params[inputsScope+"."+name]; p != nil {
		return g.Param(p)
	}
	return nil
}

func (e *Ensemble) features(g *graph.Graph, x *graph.Node) *graph.Node {
	all := x
	if pick := e.fixed(g, "gaps"); pick != nil {
		all = g.Concat(all, g.Less(g.Abs(g.Affine(x, pick, e.fixed(g, "gap_offsets"))), g.Constant(gapTolerance)))
	}
	if speeds := e.fixed(g, "cycles"); speeds != nil {
		all = g.Concat(all, g.Sin(g.Affine(x, speeds, e.fixed(g, "phases"))))
	}
	return all
}

func (e *Ensemble) inputs(g *graph.Graph, x *graph.Node) (in inputs) {
	defer g.Scope(inputsScope, "")()
	in.features, in.variances = e.features(g, x), e.fixed(g, "variances")
	in.clipped, in.rotated = softClip(g, in.features), g.Sub(in.features, e.fixed(g, "means"))
	if axes := e.fixed(g, "axes"); axes != nil {
		in.rotated = g.Affine(in.rotated, axes, nil)
	}
	if pick := e.fixed(g, "numbers"); pick != nil {
		in.numbers = g.Affine(x, pick, nil)
	}
	return in
}

// softClip is x / √(1 + (x/3)²), which keeps an outlier from swamping a layer (Holzmüller et al. 2024).
func softClip(g *graph.Graph, x *graph.Node) *graph.Node {
	return g.Div(x, g.Sqrt(g.Shift(g.Scale(g.Mul(x, x), 1.0/9), 1)))
}

// components returns the leading principal components with a variance of 1, or nil.
func (e *Ensemble) components(g *graph.Graph, in inputs) *graph.Node {
	scales := e.fixed(g, "whitening")
	if scales == nil {
		return nil
	}
	_, count := graph.Dims(scales)
	return softClip(g, g.Mul(g.Columns(in.rotated, 0, count), scales))
}

// ramps encodes each number by how far it has come through each of its bins, from 0 to 1,
// less the mean of that (Gorishniy et al. 2022).
func (e *Ensemble) ramps(g *graph.Graph, kind string, numbers *graph.Node) *graph.Node {
	_, count := graph.Dims(numbers)
	through := g.Add(g.Grouped(numbers, e.fixed(g, kind+".slopes"), count), e.fixed(g, kind+".offsets"))
	return g.Sub(g.Clip(through, 0, 1), e.fixed(g, kind+".means"))
}
