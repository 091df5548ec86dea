package layers

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// LayerNorm is [graph.Graph.LayerNorm] with the parameters NAME.gain and NAME.bias.
func (b *Bank) LayerNorm(g *graph.Graph, name string, x *graph.Node) *graph.Node {
	defer g.Scope(name, "layer norm")()
	return g.LayerNorm(x, g.Param(b.row(g, name+".gain", x, 1, false)), g.Param(b.row(g, name+".bias", x, 0, false)))
}

// BatchNorm is [graph.Graph.BatchNorm] with those parameters, NAME.mean and NAME.variance.
func (b *Bank) BatchNorm(g *graph.Graph, name string, x *graph.Node) *graph.Node {
	defer g.Scope(name, "batch norm")()
	return g.BatchNorm(x, g.Param(b.row(g, name+".gain", x, 1, false)), g.Param(b.row(g, name+".bias", x, 0, false)),
		b.row(g, name+".mean", x, 0, true), b.row(g, name+".variance", x, 1, true))
}

// row returns a parameter with a value for each column of x, which weight decay spares.
func (b *Bank) row(g *graph.Graph, name string, x *graph.Node, start float32, statistic bool) *graph.Param {
	_, cols := graph.Dims(x)
	return b.param(g, name, 1, cols, func(p *graph.Param, _ graph.Noise) {
		p.Bias, p.Statistic = true, statistic
		kernel.Fill(p.Value.Data, start)
	})
}
