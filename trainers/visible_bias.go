package trainers

import (
	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// biasFromData sets the top layer's visible bias such that, without weights, it
// would give the mean of its input (Hinton 2010).
func biasFromData(stack layers.Stack, source dataset.Source) error {
	l := stack[len(stack)-1]
	batch, err := someRows(source)
	if err != nil {
		return err
	}
	program, err := graph.Compile(func(g *graph.Graph) {
		state, _ := layers.State(g, l.Visible, stack[:len(stack)-1].Mean(g, g.Input(dataset.Input)))
		g.Output("state", state)
	}, source.Widths())
	if err != nil {
		return err
	}
	results, err := program.Run(batch, graph.Step{})
	if err != nil {
		return err
	}
	states, missing := results.Matrix("state"), batch[dataset.Missing].Data
	means, counts := make([]float32, states.Cols), make([]float32, states.Cols)
	for k, state := range states.Data {
		if j := k % states.Cols; len(stack) > 1 || missing == nil || missing[k] == 0 {
			counts[j]++
			means[j] += (state - means[j]) / counts[j]
		}
	}
	copy(l.VisibleBias.Value.Data, layers.BiasFor(l.Visible, means, 1/float32(states.Rows+1)))
	return nil
}
