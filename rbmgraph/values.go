package rbmgraph

import (
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// rbm is an RBM as plain values, which is all that sampling and enumeration know of it.
type rbm struct {
	visible, hidden layers.Units
	w               graph.Matrix // visible x hidden, unless transposed
	b, c            []float32    // one for each unit
	transposed      bool
	product         kernel.Product
	convolution     *kernel.Convolution // nil for a fully connected layer
}

func valuesOf(l *layers.Dense) *rbm {
	b, c := l.Bias.Value.Data, l.VisibleBias.Value.Data
	m := &rbm{visible: l.Visible, hidden: l.Hidden, w: l.Weights.Value, transposed: l.IsTied()}
	m.b, m.c = slices.Repeat(b, l.Outputs()/len(b)), slices.Repeat(c, l.Inputs()/len(c))
	if w := l.Window; l.Kind == layers.Conv {
		m.convolution = &kernel.Convolution{Sliding: kernel.Slide(w.Over.Height, w.Over.Width, w.Over.Channels, w.Kernel, max(w.Stride, 1), w.Padding)}
	}
	return m
}

// apply adds an op whose inputs are the layer's W, b and c, and then the given ones.
// run gets the first three as an rbm, which is the same pointer at every step.
func apply(g *graph.Graph, l *layers.Dense, op graph.Compound, run func(m *rbm, out, in []graph.Matrix, draws graph.Draws), inputs ...*graph.Node) []*graph.Node {
	m := valuesOf(l)
	op.Run = func(out, in []graph.Matrix, draws graph.Draws) {
		m.w, m.b, m.c = in[0], in[1].Data, in[2].Data
		run(m, out, in[3:], draws)
	}
	return g.ApplyCompound(op, append([]*graph.Node{g.Param(l.Weights), byUnit(g, l.Bias, l.Outputs()), byUnit(g, l.VisibleBias, l.Inputs())}, inputs...)...)
}

// up sets the hidden units' total input to vW + b, and down the visible units' to hWᵀ + c.
func (m *rbm) up(input, v graph.Matrix)   { m.affine(input, v, m.b, m.transposed) }
func (m *rbm) down(input, h graph.Matrix) { m.affine(input, h, m.c, !m.transposed) }

func (m *rbm) affine(out, x graph.Matrix, bias []float32, transposed bool) {
	if c := m.convolution; c != nil {
		if c.BF16 = m.product.BF16; transposed {
			c.Bias = bias[:c.Channels]
			c.Down(out, x, m.w)
		} else {
			c.Bias = bias[:m.w.Cols]
			c.Up(out, x, m.w)
		}
		return
	}
	m.product.Terms = append(m.product.Terms[:0], kernel.Term{A: x, B: m.w, TransB: transposed})
	m.product.Bias, m.product.Out = bias, out
	kernel.Multiply(&m.product)
}

// weightsOf returns the weights from a visible unit to all hidden ones.
func (m *rbm) weightsOf(unit int) []float32 {
	if m.convolution == nil {
		return m.w.Row(unit)
	}
	alone, weights := dataset.NewMatrix(1, len(m.c)), dataset.NewMatrix(1, len(m.b))
	alone.Data[unit] = 1
	m.affine(weights, alone, make([]float32, m.w.Cols), false)
	return weights.Data
}

// side is the visible or the hidden units, with one Markov chain in each row.
type side struct {
	units              layers.Units
	input, mean, state graph.Matrix
}

func newSide(u layers.Units, rows, cols int) side {
	return side{u, dataset.NewMatrix(rows, cols), dataset.NewMatrix(rows, cols), dataset.NewMatrix(rows, cols)}
}

// respond computes row i's mean from its input, and sample then draws its state.
func (s *side) respond(i int) { s.units.Mean(s.mean.Row(i), s.input.Row(i)) }

func (s *side) sample(i int, noise graph.Noise) {
	s.units.Sample(s.state.Row(i), s.input.Row(i), s.mean.Row(i), noise)
}

// scratch is an op's working memory, which is allocated when it is first needed.
type scratch graph.Matrix

func (s *scratch) like(m graph.Matrix) graph.Matrix {
	if s.Data == nil {
		*s = scratch(dataset.NewMatrix(m.Dims()))
	}
	return graph.Matrix(*s)
}
