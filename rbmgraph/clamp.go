package rbmgraph

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// clamped is chains in which only the missing visible units change.
type clamped struct {
	*chains
	given, missing graph.Matrix
	// rows has each chain's row in those.
	rows []int
}

// start gives a chain to each of the listed rows. There must be enough.
func (c *clamped) start(rows []int, noise func(row int) graph.Noise) {
	for _, m := range []*graph.Matrix{&c.visible.input, &c.visible.mean, &c.visible.state, &c.hidden.input, &c.hidden.mean, &c.hidden.state} {
		m.Rows, m.Data = len(rows), m.Data[:len(rows)*m.Cols]
	}
	c.rows, c.turn, c.noise = rows, 0, func(i int) graph.Noise { return noise(rows[i]) }
	for i, row := range rows {
		copy(c.visible.state.Row(i), c.given.Row(row))
	}
}

func (c *clamped) step() {
	c.up(true)
	c.down(true)
	for i, row := range c.rows {
		state, given := c.visible.state.Row(i), c.given.Row(row)
		for j, free := range c.missing.Row(row) {
			if free == 0 {
				state[j] = given[j]
			}
		}
	}
}

func (c *clamped) store(out graph.Matrix) {
	for i, row := range c.rows {
		copy(out.Row(row), c.visible.state.Row(i))
	}
}

func incompleteRows(missing graph.Matrix) (rows []int) {
	for i := range missing.Rows {
		if slices.ContainsFunc(missing.Row(i), func(flag float32) bool { return flag != 0 }) {
			rows = append(rows, i)
		}
	}
	return rows
}

// Complete draws the entries of x where missing is not 0 from an RBM, with all
// the others clamped. What x holds there only starts the chain. With Means, it
// gives their expected values instead, averaged over all but the first fifth of
// the steps. A softmax must be missing as a whole.
func (s Gibbs) Complete(ctx context.Context, l *layers.Dense, x, missing dataset.Matrix) (dataset.Matrix, error) {
	steps, err := s.steps()
	if err = cmp.Or(err, CheckModel(layers.Stack{l})); err != nil {
		return dataset.Matrix{}, err
	}
	if x.Cols != l.Inputs() || missing.Rows != x.Rows || missing.Cols != x.Cols || len(missing.Data) != len(x.Data) {
		return dataset.Matrix{}, fmt.Errorf("the rows are %d x %d and their mask is %d x %d; expected the same rows of %d columns in both",
			x.Rows, x.Cols, missing.Rows, missing.Cols, l.Inputs())
	}
	c := clamped{chains: newChains(l, min(chainsAtOnce, x.Rows)), missing: missing}
	if c.given, err = compute(x, 0, func(g *graph.Graph, x *graph.Node) *graph.Node { return visibleState(g, l, x) }); err != nil {
		return dataset.Matrix{}, err
	}
	states, skipped, noise := dataset.NewMatrix(x.Dims()), steps/5, graph.Noise(s.Seed).Named("complete")
	for rows := range slices.Chunk(incompleteRows(missing), chainsAtOnce) {
		c.start(rows, func(row int) graph.Noise { return noise.Split(uint64(s.FirstRow + row)) })
		sum := make([]float32, len(c.visible.mean.Data))
		for step := 0; step < steps && ctx.Err() == nil; step++ {
			if c.step(); step >= skipped {
				kernel.AddScaled(sum, sum, 1, c.visible.mean.Data)
			}
		}
		if s.Means {
			kernel.Scale(c.visible.state.Data, 1/float32(steps-skipped), sum)
		}
		c.store(states)
	}
	out, err := asData(l, states)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return dataset.Matrix{}, err
	}
	for k, free := range missing.Data {
		if free == 0 {
			out.Data[k] = x.Data[k]
		}
	}
	return out, nil
}

// fillIn adds the op that draws the missing entries of a batch in training, and
// returns the completed states with the hidden units' response.
func fillIn(g *graph.Graph, l *layers.Dense, state, gain, missing *graph.Node) (*graph.Node, layers.Output) {
	const steps = 10
	if gain != nil {
		g.Fail(fmt.Errorf("%s units cannot have missing entries, since they need each row's total", l.Visible.Name()))
	}
	rows, cols := graph.Dims(state)
	var c clamped
	filled := g.Apply(graph.Op{
		Name: "fill in", Steps: []string{fmt.Sprintf("%d × { h ~ p(h | v), missing v ~ p(v | h) }", steps)}, Rows: rows, Cols: cols,
		Run: func(out graph.Matrix, in []graph.Matrix, draws graph.Draws) {
			if c.chains == nil {
				c.chains = newChains(l, rows)
			}
			c.given, c.missing = in[0], in[1]
			copy(out.Data, c.given.Data)
			c.start(incompleteRows(c.missing), draws.Row)
			for step := 0; step < steps && len(c.rows) > 0; step++ {
				c.step()
			}
			c.store(out)
		},
	}, state, missing, g.Param(l.Weights), g.Param(l.Bias), g.Param(l.VisibleBias))
	return filled, layers.Respond(g, l.Hidden, g.Affine(filled, g.Param(l.Weights), g.Param(l.Bias)))
}
