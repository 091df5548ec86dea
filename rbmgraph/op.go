package rbmgraph

import (
	"fmt"
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// chain names the results of the CD op.
type chain struct {
	h0, vk, hk     *graph.Node
	reconstruction layers.Output
}

// chain adds the CD op, whose one result packs [h₀ | hₖ | vₖ | input of v₁ | mean of v₁].
func (cd CD) chain(g *graph.Graph, l *layers.Dense, v0, gain *graph.Node, hidden layers.Output) chain {
	cd.Steps = max(cd.Steps, 1)
	rows, _ := graph.Dims(v0)
	inputs := []*graph.Node{hidden.Input, hidden.Mean, g.Param(l.Weights), g.Param(l.Bias), g.Param(l.VisibleBias)}
	if gain != nil {
		inputs = append(inputs, gain)
	}
	sampler := &gibbs{CD: cd, visibleUnits: l.Visible, hiddenUnits: l.Hidden}
	packed := g.Apply(graph.Op{
		Name: fmt.Sprintf("CD-%d", cd.Steps), Steps: cd.describe(),
		Rows: rows, Cols: 2*l.Outputs() + 3*l.Inputs(), Run: sampler.run,
	}, inputs...)
	offset := 0
	next := func(name string, cols int) *graph.Node {
		offset += rows * cols
		return g.Part(name, packed, offset-rows*cols, rows, cols)
	}
	return chain{
		h0: next("h₀", l.Outputs()), hk: next("h"+subscript(cd.Steps), l.Outputs()), vk: next("v"+subscript(cd.Steps), l.Inputs()),
		reconstruction: layers.Output{Units: l.Visible, Input: next("input of v₁", l.Inputs()), Mean: next("reconstruction", l.Inputs())},
	}
}

func (cd CD) describe() []string {
	down := "v%s = E[v | h%s]"
	if cd.SampleVisible {
		down = "v%s ~ p(v | h%s)"
	}
	k := subscript(cd.Steps)
	steps := []string{"h₀ ~ p(h | v₀)", fmt.Sprintf(down, "₁", "₀")}
	if cd.Steps > 1 {
		steps = append(steps, "h₁ ~ p(h | v₁)")
		if cd.Steps > 2 {
			steps = append(steps, "…")
		}
		steps = append(steps, fmt.Sprintf(down, k, subscript(cd.Steps-1)))
	}
	return append(steps, fmt.Sprintf("h%s = E[h | v%s]", k, k))
}

func subscript(n int) string {
	digits := []rune(fmt.Sprint(n))
	for i := range digits {
		digits[i] += '₀' - '0'
	}
	return string(digits)
}

// gibbs runs the chain of one CD op.
type gibbs struct {
	CD
	visibleUnits, hiddenUnits layers.Units

	weights                 graph.Matrix
	hiddenBias, visibleBias []float32
	gain                    []float32 // nil for none
	visible, hidden         side
	upward                  graph.Matrix // the visible state times its gain
	product                 kernel.Product
}

// side is one layer of units in a chain.
type side struct{ input, mean, state graph.Matrix }

func (s *gibbs) run(out graph.Matrix, in []graph.Matrix, draws graph.Draws) {
	s.weights, s.hiddenBias, s.visibleBias = in[2], in[3].Data, in[4].Data
	if len(in) > 5 {
		s.gain = in[5].Data
	}
	rows, visibles, hiddens := out.Rows, s.weights.Rows, s.weights.Cols
	next := func(cols int) graph.Matrix {
		part := graph.Matrix{Rows: rows, Cols: cols, Data: out.Data[:rows*cols]}
		out.Data = out.Data[rows*cols:]
		return part
	}
	h0, hk, vk := next(hiddens), next(hiddens), next(visibles)
	first := side{input: next(visibles), mean: next(visibles), state: vk}
	s.allocate(hk, vk)

	kernel.ParallelRows(h0, func(i int) {
		s.hiddenUnits.Sample(s.hidden.state.Row(i), in[0].Row(i), in[1].Row(i), draws.Row(i).Split(0))
		if s.SampleStatistics {
			copy(h0.Row(i), s.hidden.state.Row(i))
		} else {
			copy(h0.Row(i), in[1].Row(i))
		}
	})
	for step, visible := 1, first; step <= s.Steps; step, visible = step+1, s.visible {
		s.down(visible, draws, uint64(2*step-1))
		s.up(draws, uint64(2*step), step < s.Steps)
	}
}

func (s *gibbs) allocate(hk, vk graph.Matrix) {
	if s.hidden.input.Data == nil {
		s.hidden = side{input: dataset.NewMatrix(hk.Dims()), state: dataset.NewMatrix(hk.Dims())}
		if s.Steps > 1 {
			s.visible = side{input: dataset.NewMatrix(vk.Dims()), mean: dataset.NewMatrix(vk.Dims())}
		}
		if s.gain != nil {
			s.upward = dataset.NewMatrix(vk.Dims())
		}
	}
	s.hidden.mean, s.visible.state = hk, vk
	if s.gain == nil {
		s.upward = vk
	}
}

func (s *gibbs) down(v side, draws graph.Draws, turn uint64) {
	s.multiply(v.input, s.hidden.state, s.visibleBias, true)
	counted, isCounted := s.visibleUnits.(layers.Counted)
	kernel.ParallelRows(v.state, func(i int) {
		s.visibleUnits.Mean(v.mean.Row(i), v.input.Row(i))
		switch {
		case !s.SampleVisible:
			copy(v.state.Row(i), v.mean.Row(i))
		case isCounted && s.gain != nil:
			counted.SampleAverage(v.state.Row(i), v.mean.Row(i), int(math.Round(float64(s.gain[i]))), draws.Row(i).Split(turn))
		default:
			s.visibleUnits.Sample(v.state.Row(i), v.input.Row(i), v.mean.Row(i), draws.Row(i).Split(turn))
		}
		if s.gain != nil {
			kernel.Scale(s.upward.Row(i), s.gain[i], v.state.Row(i))
		}
	})
}

func (s *gibbs) up(draws graph.Draws, turn uint64, sample bool) {
	h := s.hidden
	s.multiply(h.input, s.upward, s.hiddenBias, false)
	kernel.ParallelRows(h.mean, func(i int) {
		s.hiddenUnits.Mean(h.mean.Row(i), h.input.Row(i))
		if sample {
			s.hiddenUnits.Sample(h.state.Row(i), h.input.Row(i), h.mean.Row(i), draws.Row(i).Split(turn))
		}
	})
}

func (s *gibbs) multiply(out, state graph.Matrix, bias []float32, down bool) {
	s.product.Terms = append(s.product.Terms[:0], kernel.Term{A: state, B: s.weights, TransB: down})
	s.product.Bias, s.product.Out = bias, out
	kernel.Multiply(&s.product)
}
