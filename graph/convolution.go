package graph

import (
	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// Convolve returns, at each place of the window, the response of each filter: the rows have the
// shape w.Output(filters). The weights have a column for each filter, laid out as w.Patch().
// The bias is one row with a value for each filter, or nil for none.
func (g *Graph) Convolve(w Window, x, weights, bias *Node) *Node {
	return g.slide("Conv", w, withBias(x, weights, bias)...)
}

// ConvolveTransposed is the way back from [Graph.Convolve]'s shape to w.Over: each response
// adds its filter to the image. The bias has a value for each of the image's channels, or is nil.
func (g *Graph) ConvolveTransposed(w Window, h, weights, bias *Node) *Node {
	return g.slide("ConvTranspose", w, withBias(h, weights, bias)...)
}

// OuterWindows is [Graph.Outer] for a convolution: the outer products of all
// windows of x with their responses in h, summed. It has the shape of the weights.
func (g *Graph) OuterWindows(w Window, x, h *Node) *Node { return g.slide("ConvOuter", w, x, h) }

func withBias(x, weights, bias *Node) []*Node {
	if bias == nil {
		return []*Node{x, weights}
	}
	return []*Node{x, weights, bias}
}

// convolution is the form of a convolution, which can take in the activation that follows it.
type convolution struct {
	way        way
	activation Activation
	pool       *kernel.Sliding // see [plan.fusePooling]
}

// way says which of a convolution's three operands an op computes.
type way int

const (
	toResponses way = iota
	toImages
	toWeights
)

func (f convolution) run(out Matrix, in []Matrix, a []float64, draws Draws) {
	k := kernel.Convolution{Sliding: slidingOf(a), Activation: kernel.Activation(f.activation), BF16: draws.precision == BF16, Pool: f.pool}
	if len(in) > 2 {
		k.Bias = in[2].Data
	}
	switch f.way {
	case toResponses:
		k.Up(pooledForm(out, f.pool), in[0], in[1])
	case toImages:
		k.Down(out, pooledForm(in[0], f.pool), in[1])
	case toWeights:
		k.Outer(out, in[0], pooledForm(in[1], f.pool))
	}
}

// op returns the form as an op with the given attributes.
func (f convolution) op(name string, a []float64) Op {
	return Op{Name: name, form: f, attributes: a, Run: func(out Matrix, in []Matrix, draws Draws) { f.run(out, in, a, draws) }}
}

// filters checks the weights, and returns their number of columns.
func (c call) filters() int {
	rows, filters := Dims(c.in[1])
	if s := c.sliding(); rows != s.Depth() {
		c.failf("op %q needs weights with a row for each of a window's %d values, but got %d rows", c.label, s.Depth(), rows)
	}
	return filters
}

// again adds another op over the same window.
func (c call) again(name string, inputs ...*Node) *Node {
	return c.callWith(name, c.attributes, inputs...)
}

// biasGradient sums over the rows and then over the pixels.
func biasGradient(c call, _, grad *Node) *Node {
	channels := c.width(c.in[2])
	return c.SumRows(c.reshape(c.SumRows(grad), tensor.Shape{c.width(grad) / channels, channels}))
}

// The three ops are the derivatives of one sum, Σ x·w·h, so each one's gradients are the other two.
func init() {
	example := attributesOf(kernel.Slide(2, 2, 1, 2, 1, 0))
	entry := func(name, label string, form convolution, ofInput, ofWeights gradient) *operator {
		return &operator{
			name: name, label: windowLabel(label), arity: 3, optional: 1, example: example,
			slides: map[string]direction{"Conv": toWindows, "ConvTranspose": toPixels}[name],
			shape: func(c call) tensor.Shape {
				shape, channels := c.responses(c.filters()), c.filters()
				if form.way == toImages {
					c.responses(channels, c.in[0])
					shape, channels = c.images(), c.sliding().Channels
				} else {
					c.images(c.in[0])
				}
				if len(c.in) > 2 {
					c.needRow("a bias", c.in[2], channels)
				}
				return shape
			},
			form:      func(call) any { return form },
			run:       form.run,
			gradients: []gradient{ofInput, ofWeights, biasGradient},
			export: func(e exporter) string {
				in := e.inputs()
				if in[1] = e.filters(in[1]); len(in) > 2 {
					in[2] = e.reshape(in[2], -1)
				}
				if form.way == toImages {
					return e.toImages(int(e.data.Nodes[e.node.Inputs[1]].dims[1].factor), 1, in[0], in[1:]...)
				}
				return e.overImages("Conv", nil, in[0], in[1:]...)
			},
		}
	}
	register(entry("Conv", "conv", convolution{},
		func(c call, _, grad *Node) *Node { return c.again("ConvTranspose", grad, c.in[1]) },
		func(c call, _, grad *Node) *Node { return c.again("ConvOuter", c.in[0], grad) },
	), entry("ConvTranspose", "transposed conv", convolution{way: toImages},
		func(c call, _, grad *Node) *Node { return c.again("Conv", grad, c.in[1]) },
		func(c call, _, grad *Node) *Node { return c.again("ConvOuter", grad, c.in[0]) },
	), &operator{
		name: "ConvOuter", label: windowLabel("outer product of windows"), arity: 2, example: example,
		shape: func(c call) tensor.Shape {
			c.images(c.in[0])
			filters := max(c.width(c.in[1])/c.sliding().Windows(), 1)
			c.responses(filters, c.in[1])
			return tensor.Shape{c.sliding().Depth(), filters}
		},
		form: func(call) any { return convolution{way: toWeights} }, run: convolution{way: toWeights}.run,
		gradients: []gradient{
			func(c call, _, grad *Node) *Node { return c.again("ConvTranspose", c.in[1], grad) },
			func(c call, _, grad *Node) *Node { return c.again("Conv", c.in[0], grad) },
		},
		export: func(e exporter) string {
			patches := e.reshape(e.overImages("Conv", nil, e.input(0), e.picking()), -1, e.sliding().Depth())
			return e.Op("Gemm", map[string]any{"transA": 1}, patches, e.reshape(e.input(1), -1, int(e.node.dims[1].factor)))
		},
	})
}
