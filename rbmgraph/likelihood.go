package rbmgraph

import (
	"errors"
	"fmt"
	"math"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// CheckModel returns the reason why a stack is no probability model that can be
// measured and sampled, or nil. One layer is an RBM, and more are a deep belief net.
func CheckModel(stack layers.Stack) error {
	if len(stack) == 0 {
		return errors.New("the stack has no layers")
	}
	for i, l := range stack {
		if i > 0 && l.Inputs() != stack[i-1].Outputs() {
			return fmt.Errorf("%s has %d inputs, but the layer below has %d units", l.Name, l.Inputs(), stack[i-1].Outputs())
		}
		if err := Check(l); err != nil {
			return fmt.Errorf("%s: %w", l.Name, err)
		}
		if _, documents := l.Visible.(layers.Counted); documents {
			return fmt.Errorf("%s units make a different model for each length of document; use binary units on the words", l.Visible.Name())
		}
		if err := layers.Refuse(l.Hidden, layers.Place{Size: l.Outputs()}); err != nil {
			return fmt.Errorf("the %s units of %s only approximate a distribution; use binary units", l.Hidden.Name(), l.Name)
		}
	}
	if top := stack[len(stack)-1]; !bounded(top.Visible) && !bounded(top.Hidden) {
		return fmt.Errorf("both sides of %s are unbounded, so its probabilities need not add up; use binary hidden units", top.Name)
	}
	return nil
}

func bounded(u layers.Units) bool {
	low, high := u.Range()
	return low >= 0 && high <= 1
}

// LogMass returns a column with log p(x) + log Z for each row, where Z is the top
// RBM's. For one layer that is −[FreeEnergy]. For more it is an unbiased estimate,
// from one upward sample, of the variational bound of Hinton, Osindero and Teh (2006):
//
//	log p(x) ≥ E[ Σ log p(hᵢ₋₁ | hᵢ) − log q(hᵢ | hᵢ₋₁) − F(top RBM's input) ] − log Z
//
// Binary units need data that is 0 or 1: see [layers.DrawBits].
func LogMass(g *graph.Graph, stack layers.Stack, x *graph.Node) *graph.Node {
	if err := CheckModel(stack); err != nil {
		g.Fail(err)
	}
	l, cost := stack[0], layers.CrossEntropy().Cost
	if len(stack) == 1 {
		return g.Scale(FreeEnergy(g, l, x), -1)
	}
	up := l.Output(g, x)
	end := l.Scope(g)
	h := up.Sample(g)
	ratio := g.Sub(cost(g, up, h), cost(g, l.Tied(l.Name+" down").Output(g, h), x))
	end()
	return g.Add(ratio, LogMass(g, stack[1:], h))
}

// PseudoLikelihood returns a column with Σ log p(xⱼ | the other units) for each
// row of bits, which needs no Z. Beyond 64 inputs, it is an unbiased estimate from
// about 64 evenly spaced ones.
func PseudoLikelihood(g *graph.Graph, l *layers.Dense, x *graph.Node) *graph.Node {
	if _, binary := l.Visible.(layers.Binary); !binary {
		g.Fail(fmt.Errorf("the pseudo-likelihood needs binary visible units, but %s has %s ones", l.Name, l.Visible.Name()))
	}
	hidden := l.Output(g, x)
	defer l.Scope(g)()
	rows, inputs := graph.Dims(x)
	stride := (inputs + 63) / 64
	return g.Apply(graph.Op{Name: "pseudo-likelihood", Rows: rows, Cols: 1, Run: func(out graph.Matrix, in []graph.Matrix, draws graph.Draws) {
		kernel.Parallel(rows, 8, func(first, end int) {
			flipped := make([]float32, l.Outputs())
			for i := first; i < end; i++ {
				v, a, total := in[0].Row(i), in[1].Row(i), 0.0
				own := l.Hidden.LogPartition(a)
				for j := int(draws.Row(i).Bits(0) % uint64(stride)); j < inputs; j += stride {
					change := 1 - 2*v[j]
					kernel.AddScaled(flipped, a, change, in[2].Row(j))
					odds := float64(change*in[3].Data[j]) + l.Hidden.LogPartition(flipped) - own
					total -= max(odds, 0) + math.Log1p(math.Exp(-math.Abs(odds)))
				}
				out.Data[i] = float32(total * float64(stride))
			}
		})
	}}, x, hidden.Input, g.Param(l.Weights), g.Param(l.VisibleBias))
}
