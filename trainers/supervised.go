package trainers

import (
	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// Supervised trains a layer as the hidden layer of a shallow network that
// predicts [dataset.Target]. That network's output layer starts at zero, and is
// thrown away afterwards (Bengio et al. 2007, Algorithm 7).
type Supervised struct {
	// Units is the output's unit type. Nil means [layers.Categorical], for one-hot classes.
	Units layers.Units
	// Criterion is as in [FineTuning].
	Criterion layers.Criterion
}

// Train implements [Method].
func (m Supervised) Train(g *graph.Graph, l *layers.Dense, x *graph.Node) layers.Output {
	hidden := l.Output(g, x)
	g.Minimize(m.cost(g, l, hidden))
	return hidden
}

func (m Supervised) cost(g *graph.Graph, l *layers.Dense, hidden layers.Output) *graph.Node {
	if m.Units == nil {
		m.Units = layers.Categorical{}
	}
	_, targets := graph.Dims(g.Input(dataset.Target))
	output, err := layers.New(layers.Config{
		Name: temporaryName(l), Inputs: l.Outputs(), Outputs: targets, Visible: l.Hidden, Hidden: m.Units, Init: layers.Zero,
	})
	if err != nil {
		g.Fail(err)
	}
	output.Weights, output.Bias = g.Temporary(output.Weights), g.Temporary(output.Bias)
	return reportCost(g, m.Criterion, output.Output(g, hidden.Mean), dataset.Target)
}

func temporaryName(l *layers.Dense) string { return l.Name + " output" }
