package ensemble

import (
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/run/internal/general"
	"github.com/strata/strata/models/spec"
)

// network is a kind of member that has hidden layers.
type network struct {
	name string
	// bins is the number that each number is cut into, or 0 for no embedding.
	bins int
	// rough is the deviation of the embedding's first weights.
	rough float64
	// sparse is the strength of the penalty that turns inputs off.
	sparse float64
	// components adds the leading principal components to the inputs.
	components bool
	layers     []layer
}

type layer struct {
	spec.Layer
	respond func(*graph.Graph, *graph.Node) *graph.Node
}

// kinds differ in how sharply they can respond to a number, since no one way suits all tables.
var kinds = []network{
	{name: "smooth", components: true, sparse: 0.15},
	{name: "coarse", bins: 8, sparse: 0.4},
	{name: "fine", bins: 48, rough: 0.2, sparse: 0.02},
}

// Embedded is the number of values that a number's embedding has.
const Embedded = 3

func (e *Ensemble) addNetworks() error {
	var all []layer
	for i, l := range e.spec.Network.Layers {
		respond, err := general.Activation(l.Units)
		if err != nil {
			return e.spec.Errorf(fmt.Sprintf("network.layers.%d.units", i), "%v", err)
		}
		all = append(all, layer{l, respond})
	}
	for _, n := range kinds {
		if n.layers = all; slices.Contains(e.spec.Network.Members, n.name) {
			e.networks = append(e.networks, n)
		}
	}
	return nil
}

// stacked draws each fold's block of rows as the weights of a layer, times a gain.
func (e *Ensemble) stacked(gain float64) layers.Init {
	return func(w graph.Matrix, noise graph.Noise) {
		for k, rows := 0, w.Rows/e.folds; k < e.folds; k++ {
			layers.Glorot(w.Slice(k*rows, (k+1)*rows), noise.Split(uint64(k)))
		}
		kernel.Scale(w.Data, float32(gain), w.Data)
	}
}

// first returns the total input of a network's first layer, in which each copy has a learned scale for each of
// the inputs x. As a penalty, the norm turns whole inputs off (the group lasso), and flattens the embeddings.
func (e *Ensemble) first(g *graph.Graph, n network, x, numbers *graph.Node) (a, norm *graph.Node) {
	_, width := graph.Dims(x)
	size, name := n.layers[0].Size, n.name+".layer1"
	// A category has many inputs, of which one is on.
	active := float64(max(width-e.data.Width()+len(e.data.Columns()), 1))
	rate := math.Sqrt(float64(size) / active)
	scales := e.param(g, name+".scales", width*e.folds, 1, 6, func(w graph.Matrix, _ graph.Noise) { kernel.Fill(w.Data, 1) })
	weights := e.param(g, name+".weights", width, e.folds*size, rate, layers.Normal(1/math.Sqrt(active)))
	scaled := g.Mul(g.Reshape(weights, width*e.folds, size), scales)
	a, norm = g.Affine(x, g.Reshape(scaled, width, e.folds*size), e.undecayed(g, name+".bias", 1, e.folds*size, 1)), rowLengths(g, scaled)
	if e.fixed(g, n.name+".slopes") == nil {
		return a, norm
	}
	_, count := graph.Dims(numbers)
	table := e.param(g, name+".embedding", count*n.bins, e.folds*Embedded, 1, layers.Normal(n.rough))
	embedded := g.Interleave(g.Grouped(e.ramps(g, n.name, numbers), table, count), count, e.folds)
	weights = e.param(g, name+".embedded_weights", e.folds*count*Embedded, size, rate/math.Sqrt(Embedded), layers.Normal(1/math.Sqrt(active*Embedded)))
	return g.Add(a, g.Grouped(embedded, weights, e.folds)), g.Add(norm, g.Add(g.Scale(rowLengths(g, weights), 0.5), g.Scale(g.Sum(g.Abs(table)), 0.05)))
}

// rowLengths returns the sum of the rows' Euclidean lengths.
func rowLengths(g *graph.Graph, w *graph.Node) *graph.Node {
	return g.Sum(g.Sqrt(g.Shift(g.SumColumns(g.Mul(w, w)), 1e-8)))
}

// hidden returns the values of each of a network's layers.
func (e *Ensemble) hidden(g *graph.Graph, n network, x, numbers *graph.Node, dropout float64) (values []*graph.Node, norm *graph.Node) {
	for i, l := range n.layers {
		var a *graph.Node
		name := fmt.Sprint(n.name, ".layer", i+1)
		end := g.Scope(name, l.Units)
		if i == 0 {
			a, norm = e.first(g, n, x, numbers)
		} else {
			a = e.grouped(g, name, values[i-1], l.Size, e.stacked(1.4))
		}
		values = append(values, g.Dropout(l.respond(g, a), dropout))
		end()
	}
	return values, norm
}

// grouped is a dense layer for each fold.
func (e *Ensemble) grouped(g *graph.Graph, name string, x *graph.Node, size int, draw layers.Init) *graph.Node {
	defer g.Scope(name, "")()
	_, width := graph.Dims(x)
	return g.Add(g.Grouped(x, e.param(g, name+".weights", width, size, 1, draw), e.folds), e.undecayed(g, name+".bias", 1, e.folds*size, 1))
}

// layersOf returns the values of a member's layers, on the shared inputs.
func (e *Ensemble) layersOf(g *graph.Graph, n network, in inputs, dropout float64) (values []*graph.Node, norm *graph.Node) {
	x := in.clipped
	if n.components {
		end := g.Scope("components", "")
		if components := e.components(g, in); components != nil {
			x = g.Concat(x, components)
		}
		end()
	}
	return e.hidden(g, n, x, in.numbers, dropout)
}

// output returns the answers of a network's copies: numbers, or the logits of classes.
func (e *Ensemble) output(g *graph.Graph, n network, hidden []*graph.Node) *graph.Node {
	return e.grouped(g, n.name+".output", hidden[len(hidden)-1], e.outputs, nil)
}

const linearScope = "linear"

// penalties are those of the linear members, for each row. The mix picks among them.
var penalties = []float32{1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10}

func (e *Ensemble) hasLinear() bool { return slices.Contains(e.spec.Network.Members, linearScope) }

// linear returns, for each fold, the answers of a linear model with each penalty λ, and λ·‖w‖² over all.
// It trains θ = w·√(variance + λ) along the principal axes, where the cost curves alike in all directions.
func (e *Ensemble) linear(g *graph.Graph, in inputs) (answers, penalty *graph.Node) {
	defer g.Scope(linearScope, "")()
	_, axes := graph.Dims(in.rotated)
	lambdas, rate := dataset.NewMatrix(1, e.folds*len(penalties)*e.outputs), 3.0
	for k := range lambdas.Data {
		lambdas.Data[k] = penalties[k/e.outputs%len(penalties)]
	}
	if e.classifies() { // logits are larger than standardised numbers
		rate = 8
	}
	lambda := g.Broadcast(g.ConstantMatrix(lambdas), axes, lambdas.Cols)
	w := g.Div(e.undecayed(g, linearScope+".weights", axes, lambdas.Cols, rate), g.Sqrt(g.Add(lambda, g.Reshape(in.variances, axes, 1))))
	return g.Affine(in.rotated, w, e.undecayed(g, linearScope+".bias", 1, lambdas.Cols, rate)), g.Sum(g.Mul(lambda, g.Mul(w, w)))
}

// answers returns side by side each network's answer and then each penalty's, as sums over the folds
// by their shares. It also returns the first network's layers.
func (e *Ensemble) answers(g *graph.Graph, in inputs, shares *graph.Node) (all *graph.Node, first []*graph.Node) {
	add := func(copies *graph.Node, bounded bool) {
		defer g.Scope(mixScope, "")()
		answer := weighted(g, copies, shares)
		if bounded { // only a linear model is trusted beyond the targets that it has seen
			low, high := g.Param(e.params[rangeScope+"low"]), g.Param(e.params[rangeScope+"high"])
			answer = g.Where(g.Less(answer, low), low, g.Where(g.Less(high, answer), high, answer))
		}
		if all == nil {
			all = answer
		} else {
			all = g.Concat(all, answer)
		}
	}
	for i, n := range e.networks {
		hidden, _ := e.layersOf(g, n, in, 0)
		if add(e.output(g, n, hidden), !e.classifies()); i == 0 {
			first = hidden
		}
	}
	if e.hasLinear() {
		copies, _ := e.linear(g, in)
		add(copies, false)
	}
	return all, first
}
