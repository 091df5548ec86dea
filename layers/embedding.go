package layers

import "github.com/strata/strata/graph"

// hiddenIDs is the share of ids that training treats as unseen, so that the fallback learns to stand in for one.
const hiddenIDs = 0.01

// Embed returns size learned values for each of the ids, side by side. They are its row of
// NAME.weights. Number the ids of the training rows from 0 to count − 1: any other gets NAME.fallback.
//
// With SGD, Adam or SOAP, a step's work goes by the batch's rows, and not by count.
func (b *Bank) Embed(g *graph.Graph, name string, ids *graph.Node, count, size int) *graph.Node {
	defer g.Scope(name, "embedding")()
	rows, cols := graph.Dims(ids)
	table := b.Param(g, name+".weights", count, size, nil)
	fallback := b.param(g, name+".fallback", 1, size, func(p *graph.Param, _ graph.Noise) { p.Bias = true })
	known := g.Mul(g.Less(g.Constant(-1), ids), g.Less(ids, g.Constant(float32(count))))
	if g.Training() {
		known = g.Mul(known, g.Less(g.Constant(hiddenIDs), g.Uniform(ids)))
	}
	own := g.Lookup(table, g.Reshape(g.Mul(known, ids), rows*cols, 1))
	return g.Reshape(g.Where(g.Reshape(known, rows*cols, 1), own, g.Param(fallback)), rows, cols*size)
}
