package graph

import (
	"fmt"

	"github.com/strata/strata/internal/kernel"
)

// Normal returns standard normal noise in the shape of a node. Each step of training draws
// anew. Elsewhere the numbers depend on [Step.Noise] and on the row's position alone.
func (g *Graph) Normal(like *Node) *Node { return g.call("RandomNormalLike", like) }

// Uniform is [Graph.Normal] for noise that is uniform between 0 and 1, and never either.
func (g *Graph) Uniform(like *Node) *Node { return g.call("RandomUniformLike", like) }

// Dropout sets each element to zero with the given probability and scales the
// others up to keep the mean (Srivastava et al. 2014). It acts only in training.
func (g *Graph) Dropout(x *Node, probability float64) *Node {
	if !(probability >= 0 && probability < 1) {
		g.failf("the probability of dropout is %g; expected at least 0 and less than 1", probability)
	}
	if probability == 0 || !g.trains {
		return x
	}
	op := g.describe(operators["RandomUniformLike"], nil, []*Node{x})
	op.Name = fmt.Sprintf("dropout mask %.3g", probability) // which keys its numbers
	keep := float32(1 - probability)
	return g.Mul(x, g.Scale(g.Less(g.Apply(op, x), g.Constant(keep)), float64(1/keep)))
}

func init() {
	noise := func(name, label string, draw func(Noise, []float32)) *operator {
		return &operator{name: name, label: labelled(label), arity: 1, random: true, run: func(out Matrix, _ []Matrix, _ []float64, draws Draws) {
			kernel.ParallelRows(out, func(i int) { draw(draws.Row(i), out.Row(i)) })
		}}
	}
	register(noise("RandomNormalLike", "normal noise", Noise.Normal), noise("RandomUniformLike", "uniform noise", Noise.Uniform))
}
