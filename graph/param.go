package graph

import (
	"slices"

	"github.com/strata/strata/dataset"
)

// Param is a trainable matrix. It lives outside any graph, so that the graphs
// of pretraining, fine-tuning and inference share it.
type Param struct {
	// Name is the parameter's key in model files and checkpoints.
	Name string
	// Value may be given other storage by training; read it afresh afterwards.
	Value Matrix
	// Bias marks a parameter that weight decay spares and the bias rate moves.
	Bias bool
	// Frozen keeps graphs compiled from now on from training the parameter.
	Frozen bool
	// Statistic marks a running statistic, such as batch norm's mean. A step
	// subtracts its direction as it is, whatever the optimiser and the rates.
	// No cost's gradient reaches it, and several directions are averaged.
	Statistic bool
}

// NewWeights returns a matrix of parameters, all zero.
func NewWeights(name string, rows, cols int) *Param {
	return &Param{Name: name, Value: dataset.NewMatrix(rows, cols)}
}

// NewBias returns one row of biases, all zero.
func NewBias(name string, size int) *Param {
	return &Param{Name: name, Value: dataset.NewMatrix(1, size), Bias: true}
}

// Param returns the node that holds p's value.
func (g *Graph) Param(p *Param) *Node {
	if n, ok := g.paramNodes[p]; ok {
		return n
	}
	if p == nil {
		g.failf("a parameter is nil")
	}
	for _, other := range g.params {
		if other.Name == p.Name { // Gorgonia would merge their nodes.
			g.failf("two parameters are named %q", p.Name)
		}
	}
	g.params = append(g.params, p)
	g.paramNodes[p] = g.leaf("param:"+p.Name, p.Value.Rows, p.Value.Cols)
	return g.paramNodes[p]
}

// Temporary gives the program a parameter of its own, such as the output layer
// that supervised pretraining throws away. The first parameter passed under a
// name is returned for that name at every batch size.
func (g *Graph) Temporary(p *Param) *Param {
	if _, ok := g.scratch[p.Name]; !ok {
		g.scratch[p.Name] = p
	}
	return g.scratch[p.Name]
}

// State is [Graph.Temporary] for a matrix that an op changes by itself from step
// to step, such as a persistent chain. Checkpoints hold it.
func (g *Graph) State(p *Param) *Param {
	p = g.Temporary(p)
	if !slices.Contains(g.state, p) {
		g.state = append(g.state, p)
	}
	return p
}
