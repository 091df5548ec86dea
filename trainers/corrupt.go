package trainers

import (
	"errors"
	"fmt"
	"math"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// corrupt drops each of the visible units' inputs with a probability, and then adds
// normal noise of a deviation. It acts only in training.
func corrupt(g *graph.Graph, visible layers.Units, x *graph.Node, probability, deviation float64) *graph.Node {
	if deviation < 0 || !kernel.Finite(deviation) {
		g.Fail(fmt.Errorf("the noise on the inputs is %g; expected 0 or more", deviation))
	}
	if _, counts := visible.(layers.Counted); counts && deviation > 0 {
		g.Fail(errors.New("normal noise would make word counts negative; drop inputs instead"))
	}
	if x = g.Dropout(x, probability); deviation == 0 || !g.Training() {
		return x
	}
	noise := layers.Respond(g, layers.Gaussian{}, g.Scale(x, 0)).Sample(g)
	return g.Add(x, g.Scale(noise, deviation))
}

// adversarialStep moves each row of x by a distance, up the gradient of a cost. It acts only in training.
func adversarialStep(g *graph.Graph, visible layers.Units, x *graph.Node, distance float64, cost func(x *graph.Node) *graph.Node) *graph.Node {
	if distance < 0 || !kernel.Finite(distance) {
		g.Fail(fmt.Errorf("the adversarial distance is %g; expected 0 or more", distance))
	}
	if _, counts := visible.(layers.Counted); counts && distance > 0 {
		g.Fail(errors.New("an adversarial step would make word counts negative; drop inputs instead"))
	}
	if distance == 0 || !g.Training() {
		return x
	}
	defer g.Scope("adversarial step", "")()
	rows, cols := graph.Dims(x)
	return g.Add(x, g.Apply(graph.Op{
		Name: fmt.Sprintf("rows of length %.3g", distance), Rows: rows, Cols: cols,
		Run: func(out graph.Matrix, in []graph.Matrix, _ graph.Draws) {
			kernel.ParallelRows(out, func(i int) {
				gradient, factor := in[0].Row(i), 0.0
				if square := kernel.Dot(gradient, gradient); square > 0 {
					factor = min(distance/math.Sqrt(square), math.MaxFloat32) // a sure row has next to no gradient
				}
				kernel.Scale(out.Row(i), float32(factor), gradient)
			})
		},
	}, g.Derivative(cost, x)))
}
