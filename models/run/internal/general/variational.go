package general

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/spec"
)

// leastDeviation keeps a column that the code gives exactly, such as a flag, from having an infinite density.
const leastDeviation = 0.05

// variational reads the top layer's values as the codes' means, and gives it a second set of weights for their variances.
func (n *Network) variational(g *graph.Graph, drop bool) layers.Variational {
	top := n.top()
	v := layers.Variational{
		Samples: n.spec.Finetune.Samples,
		Encode: func(x *graph.Node) (mean, logVariance *graph.Node) {
			p := n.over(g, x, drop)
			mean, below := p.up(top), p.joined(top)
			defer g.Scope(top.Name, top.Units)()
			_, inputs := graph.Dims(below)
			weights := n.bank.Param(g, top.Name+".variance_weights", inputs, top.Size, layers.Zero)
			return mean, g.Affine(below, weights, g.Param(n.varianceBias))
		},
		Decode: func(z *graph.Node) layers.Output { return n.over(g, nil, drop).down(z) },
	}
	if n.logDeviation != nil {
		defer g.Scope(decoderName(n.layers[0]), n.input.units.Name())()
		v.Deviation = g.Shift(g.Exp(g.Param(n.logDeviation)), leastDeviation)
	}
	return v
}

// addVariances makes the parameters that only a variational autoencoder has.
func (n *Network) addVariances() {
	n.varianceBias = graph.NewBias(n.top().Name+".variance_bias", n.top().Size)
	if n.spec.Network.Visible == "gaussian" {
		n.logDeviation = graph.NewBias(decoderName(n.layers[0])+".log_deviation", n.data.Width())
	}
}

// drawn returns the data, or with finetune.sample_input bits that are drawn from it.
func (n *Network) drawn(g *graph.Graph, x *graph.Node) *graph.Node {
	if !spec.Value(n.spec.Finetune.SampleInput) {
		return x
	}
	defer g.Scope("draw bits", "")()
	bits := g.Less(g.Uniform(x), x)
	if missing := g.Missing(x); missing != nil {
		g.MarkMissing(bits, missing)
	}
	return bits
}
