package layers

import (
	"errors"
	"fmt"
	"math"

	"github.com/strata/strata/graph"
)

// Variational is a variational autoencoder (Kingma and Welling 2014), within one graph. A row's
// code z is normal under q(z | x), and standard normal under the prior p(z). With k codes drawn
// from q, it maximises this lower bound on log p(x) (Burda et al. 2016):
//
//	log (1/k) Σ p(x | z) p(z) / q(z | x)
type Variational struct {
	// Encode gives the mean of each code and the logarithm of its variance.
	Encode func(x *graph.Node) (mean, logVariance *graph.Node)
	// Decode gives the visible units' response to codes.
	Decode func(z *graph.Node) Output
	// Deviation, if set, is a row with the standard deviations of [Gaussian] visible units, in place of 1.
	Deviation *graph.Node
	// Samples is k. Zero means 1, which is the usual evidence lower bound.
	Samples int
}

// Cost reports the mean of the negative bound, in nats, as "negative_bound", and returns it. The
// encoder reads x, and the decoder explains the target: the same rows, or those before they were corrupted.
func (v Variational) Cost(g *graph.Graph, x, target *graph.Node) *graph.Node {
	k := max(v.Samples, 1)
	if v.Samples < 0 {
		g.Fail(fmt.Errorf("the bound has %d samples; expected 1 or more", v.Samples))
	}
	mean, logVariance := v.encode(g, x)
	rows, codes := graph.Dims(mean)
	end := g.Scope("draw codes", "")
	means := tile(g, mean, k)
	noise := g.Normal(means)
	z := g.Add(means, g.Mul(tile(g, g.Exp(g.Scale(logVariance, 0.5)), k), noise))
	apart := g.Reshape(z, rows*k, codes)
	end()
	out := v.Decode(apart)

	defer g.Scope("cost", "")()
	cost := v.surprise(g, out, repeatRows(g, target, k))
	if k == 1 { // the divergence has a closed form
		cost = g.Add(cost, divergence(g, mean, logVariance))
	} else {
		logRatios := g.SumColumns(g.Reshape(g.Scale(g.Sub(g.Mul(noise, noise), g.Mul(z, z)), 0.5), rows*k, codes))
		logSum := g.Add(g.LogSumExp(g.Reshape(g.Sub(logRatios, cost), rows, k)), g.Scale(g.SumColumns(logVariance), 0.5))
		cost = g.Shift(g.Scale(logSum, -1), math.Log(float64(k)))
	}
	cost = g.Mean(cost)
	g.Report("negative_bound", cost)
	return cost
}

// Outputs gives the graph, outside training, all that a model needs to encode, decode, score, sample and
// measure its likelihood. The last four follow from the code, for which a model can put any other.
//
//	code, log_variance  of q(z | x)
//	drawn_input         x, or for binary units bits drawn from it
//	reconstruction      the visible units' mean
//	sample              a draw of them
//	log_density         log p(x | code)
//	score               the divergence of q from the prior, less log_density
func (v Variational) Outputs(g *graph.Graph, x *graph.Node) {
	if g.Training() {
		return
	}
	mean, logVariance := v.encode(g, x)
	out := v.Decode(mean)
	defer g.Scope("result", "")()
	drawn, sample, surprise := x, out.Sample(g), v.surprise(g, out, x)
	if IsBinary(out.Units) {
		drawn, sample = g.Less(g.Uniform(x), x), g.Less(g.Uniform(out.Mean), out.Mean)
	} else if v.Deviation != nil {
		sample = g.Add(out.Mean, g.Mul(g.Normal(out.Mean), v.Deviation))
	}
	g.Output("code", mean)
	g.Output("log_variance", logVariance)
	g.Output("drawn_input", drawn)
	g.Output("reconstruction", out.Mean)
	g.Output("sample", sample)
	g.Output("log_density", g.Scale(surprise, -1))
	g.Output("score", g.Add(surprise, divergence(g, mean, logVariance)))
}

// encode bounds the variance, which would overflow for a row far from all others.
func (v Variational) encode(g *graph.Graph, x *graph.Node) (mean, logVariance *graph.Node) {
	if v.Encode == nil || v.Decode == nil {
		g.Fail(errors.New("a variational autoencoder needs Encode and Decode"))
	}
	mean, logVariance = v.Encode(x)
	if !mean.Shape().Eq(logVariance.Shape()) {
		g.Fail(fmt.Errorf("the codes' means have the shape %v, but their variances %v", mean.Shape(), logVariance.Shape()))
	}
	defer g.Scope("draw codes", "")()
	return mean, g.Clip(logVariance, -30, 10)
}

// surprise is a column of −log p(x | z), without the missing entries.
func (v Variational) surprise(g *graph.Graph, out Output, x *graph.Node) *graph.Node {
	_, outputs := graph.Dims(out.Input)
	_, scaled := out.Units.(Scaled)
	switch _, inputs := graph.Dims(x); {
	case outputs != inputs:
		g.Fail(fmt.Errorf("the decoder has %d outputs, but the rows have %d columns", outputs, inputs))
	case scaled:
		g.Fail(fmt.Errorf("%s units give no density of the data itself; use gaussian or binary ones", out.Units.Name()))
	case v.Deviation == nil:
		return crossEntropy(g, out, x)
	case !traitsOf(out.Units).normal:
		g.Fail(fmt.Errorf("%s units have no deviation", out.Units.Name()))
	}
	costs := g.Add(g.Scale(g.Pow(g.Div(g.Sub(out.Mean, x), v.Deviation), 2), 0.5), g.Shift(g.Log(v.Deviation), math.Log(2*math.Pi)/2))
	if missing := g.Missing(x); missing != nil {
		costs = g.Where(missing, g.Constant(0), costs)
	}
	return g.SumColumns(costs)
}

// divergence is a column of KL(q ‖ p) = Σ (mean² + variance − log variance − 1) / 2.
func divergence(g *graph.Graph, mean, logVariance *graph.Node) *graph.Node {
	return g.SumColumns(g.Scale(g.Sub(g.Add(g.Mul(mean, mean), g.Exp(logVariance)), g.Shift(logVariance, 1)), 0.5))
}

// tile puts k copies of x side by side.
func tile(g *graph.Graph, x *graph.Node, k int) *graph.Node {
	if k == 1 {
		return x
	}
	half := tile(g, x, k/2)
	if k%2 == 1 {
		return g.Concat(g.Concat(half, x), half)
	}
	return g.Concat(half, half)
}

// repeatRows gives each row k times in turn, with its missing entries.
func repeatRows(g *graph.Graph, x *graph.Node, k int) *graph.Node {
	rows, cols := graph.Dims(x)
	repeated := g.Reshape(tile(g, x, k), rows*k, cols)
	if missing := g.Missing(x); missing != nil {
		g.MarkMissing(repeated, g.Reshape(tile(g, missing, k), rows*k, cols))
	}
	return repeated
}
