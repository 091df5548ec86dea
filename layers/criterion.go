package layers

import (
	"fmt"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
)

// Criterion measures how far a layer's output is from a target. The built-in costs
// leave out the entries that [graph.Graph.MarkMissing] marks in it; a softmax
// must be missing as a whole.
type Criterion struct {
	// Name is the metric that training reports it as.
	Name string
	// Cost returns a column with each row's cost.
	Cost func(g *graph.Graph, out Output, target *graph.Node) *graph.Node
}

// CrossEntropy is −log p(target) under the output's unit type, in nats. It is
// computed from the total input, and no gradient reaches the target.
func CrossEntropy() Criterion { return Criterion{"cross_entropy", crossEntropy} }

// SquaredError is Σ (output − target)². For [Softmax] units it compares frequencies.
func SquaredError() Criterion { return Criterion{"squared_error", squaredError} }

// ErrorRate is 1 where the largest output is not the target's class. It has no gradient.
func ErrorRate() Criterion { return Criterion{"error_rate", errorRate} }

// Report adds the criterion's mean over the batch to the graph's metrics, and returns it.
func (c Criterion) Report(g *graph.Graph, out Output, target *graph.Node) *graph.Node {
	defer g.Scope("cost", "")()
	_, outputs := graph.Dims(out.Input)
	if _, targets := graph.Dims(target); outputs != targets {
		g.Fail(fmt.Errorf("the network has %d outputs, but their target has %d columns", outputs, targets))
	}
	mean := g.Mean(c.Cost(g, out, target))
	g.Report(c.Name, mean)
	return mean
}

func crossEntropy(g *graph.Graph, out Output, target *graph.Node) *graph.Node {
	state, _ := State(g, out.Units, target)
	if missing := g.Missing(target); missing != nil {
		op := perRow("cross-entropy", out.Input, func(i int, in []graph.Matrix) float64 {
			return PresentCost(out.Units, in[0].Row(i), in[1].Row(i), in[2].Row(i))
		})
		op.Gradients = []graph.Gradient{func(_, grad *graph.Node) *graph.Node {
			return g.Residual(out.Mean, g.Where(missing, out.Mean, state), grad)
		}}
		op.Formula = formula(out.Units, func(f formulas) *graph.Node {
			return g.SumColumns(g.Where(missing, g.Constant(0), f.costOf(g, out.Input, state)))
		})
		return g.Apply(op, out.Input, state, missing)
	}
	op := perRow("cross-entropy", out.Input, func(i int, in []graph.Matrix) float64 {
		return out.Units.Cost(in[0].Row(i), in[1].Row(i))
	})
	op.Gradients = []graph.Gradient{func(_, grad *graph.Node) *graph.Node { return g.Residual(out.Mean, state, grad) }}
	op.Formula = formula(out.Units, func(f formulas) *graph.Node { return g.SumColumns(f.costOf(g, out.Input, state)) })
	return g.Apply(op, out.Input, state)
}

func squaredError(g *graph.Graph, out Output, target *graph.Node) *graph.Node {
	missing := g.Missing(target)
	if scaled, ok := out.Units.(Scaled); ok {
		state, _ := scaled.State(g, target)
		target = scaled.Data(g, state)
	}
	value := out.Value(g)
	if missing != nil {
		value = g.Where(missing, target, value)
	}
	return g.SquaredError(value, target)
}

func errorRate(g *graph.Graph, out Output, target *graph.Node) *graph.Node {
	op := perRow("wrong class", out.Input, func(i int, in []graph.Matrix) float64 {
		if kernel.Largest(in[0].Row(i)) == kernel.Largest(in[1].Row(i)) {
			return 0
		}
		return 1
	})
	op.Formula = func() *graph.Node {
		return g.Sub(g.Constant(1), g.SumColumns(g.Mul(g.Largest(out.Input), g.Largest(target))))
	}
	return g.Apply(op, out.Input, target)
}
