package layers

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/internal/label"
)

// Output is a layer's units in a graph, with their total input and their mean.
type Output struct {
	Units       Units
	Input, Mean *graph.Node
}

// Respond returns the units under the total input a.
func Respond(g *graph.Graph, u Units, a *graph.Node) Output {
	if fused, ok := u.(Fused); ok {
		return Output{u, a, labelled(g, u, label.Mean, g.Activate(fused.Activation(), a), a)}
	}
	op := byRow(u.Name(), a, func(i int, out graph.Matrix, in []graph.Matrix, _ graph.Draws) {
		u.Mean(out.Row(i), in[0].Row(i))
	})
	op.Gradients = []graph.Gradient{func(mean, grad *graph.Node) *graph.Node {
		return g.Apply(byRow(u.Name()+"′", a, func(i int, out graph.Matrix, in []graph.Matrix, _ graph.Draws) {
			u.Derivative(out.Row(i), in[0].Row(i), in[1].Row(i), in[2].Row(i))
		}), grad, a, mean)
	}}
	if f, ok := u.(formulas); ok && isBuiltIn(u) { // a user's part of mixed units answers for itself
		op.Formula = func() *graph.Node { return f.meanOf(g, a) }
	}
	return Output{u, a, labelled(g, u, label.Mean, g.Apply(op, a), a)}
}

// byRow describes an op with a result of the size of like, made a row at a time.
func byRow(name string, like *graph.Node, row func(i int, out graph.Matrix, in []graph.Matrix, draws graph.Draws)) graph.Op {
	rows, cols := graph.Dims(like)
	return graph.Op{Name: name, Rows: rows, Cols: cols, Run: func(out graph.Matrix, in []graph.Matrix, draws graph.Draws) {
		kernel.ParallelRows(in[0], func(i int) { row(i, out, in, draws) })
	}}
}

// perRow describes an op with one number for each row of its first input.
func perRow(name string, like *graph.Node, value func(i int, in []graph.Matrix) float64) graph.Op {
	op := byRow(name, like, func(i int, out graph.Matrix, in []graph.Matrix, _ graph.Draws) { out.Data[i] = float32(value(i, in)) })
	op.Cols = 1
	return op
}

// Sample draws the units' states. No gradient passes through it.
func (o Output) Sample(g *graph.Graph) *graph.Node {
	op := byRow("sample", o.Input, func(i int, out graph.Matrix, in []graph.Matrix, draws graph.Draws) {
		o.Units.Sample(out.Row(i), in[0].Row(i), in[1].Row(i), draws.Row(i))
	})
	op.Formula = formula(o.Units, func(f formulas) *graph.Node { return f.sampleOf(g, o.Input, o.Mean) })
	return g.Apply(op, o.Input, o.Mean)
}

// Value returns the mean in the data's units.
func (o Output) Value(g *graph.Graph) *graph.Node { return Data(g, o.Units, o.Mean) }

// LogPartition returns a column with [Units.LogPartition] of each row.
func (o Output) LogPartition(g *graph.Graph) *graph.Node {
	op := perRow("log partition", o.Input, func(i int, in []graph.Matrix) float64 { return o.Units.LogPartition(in[0].Row(i)) })
	op.Gradients = []graph.Gradient{func(_, grad *graph.Node) *graph.Node { return g.ScaleRows(o.Mean, grad) }}
	op.Formula = formula(o.Units, func(f formulas) *graph.Node { return g.SumColumns(f.partitionOf(g, o.Input)) })
	return g.Apply(op, o.Input)
}

// State returns the state of the units that the data x stands for, and for a
// [Scaled] type perhaps a gain.
func State(g *graph.Graph, u Units, x *graph.Node) (state, gain *graph.Node) {
	expect(g, u, x)
	if scaled, ok := u.(Scaled); ok {
		state, gain = scaled.State(g, x)
		return labelled(g, u, label.State, state, x), labelled(g, u, label.Gain, gain, x)
	}
	return x, nil
}

// Data returns a state in the data's units.
func Data(g *graph.Graph, u Units, state *graph.Node) *graph.Node {
	if scaled, ok := u.(Scaled); ok {
		return labelled(g, u, label.Data, scaled.Data(g, state), state)
	}
	return state
}
