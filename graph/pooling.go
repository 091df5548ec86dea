package graph

import (
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// MaxPool returns each channel's greatest value at each place of the window. Padding
// takes no part. Of equal values, the first gets the gradient.
func (g *Graph) MaxPool(w Window, x *Node) *Node { return g.slide("MaxPool", w, x) }

// AveragePool returns each channel's mean at each place of the window. Padding counts as zeros.
func (g *Graph) AveragePool(w Window, x *Node) *Node { return g.slide("AveragePool", w, x) }

// Unpool is the way back from pooling to the shape w.Over: it copies each pixel of
// h to all those of its window, and adds where windows overlap.
func (g *Graph) Unpool(w Window, h *Node) *Node { return g.slide("Unpool", w, h) }

// routing is the form of max pooling's gradient, which can take in the slope of the activation that was pooled.
type routing struct{ slopeOf Activation }

func (f routing) run(out Matrix, in []Matrix, a []float64, _ Draws) {
	slidingOf(a).MaxPoolGradient(out, in[0], in[1], kernel.Activation(f.slopeOf))
}

func init() {
	example := attributesOf(kernel.Slide(1, 4, 1, 3, 1, Same))
	pooled := func(c call) tensor.Shape {
		c.images(c.in[0])
		return c.responses(c.sliding().Channels)
	}
	unpooled := func(c call) tensor.Shape {
		c.responses(c.sliding().Channels, c.in[0])
		return c.images(c.in[1:]...)
	}
	by := func(f func(s kernel.Sliding, out, x Matrix)) func(Matrix, []Matrix, []float64, Draws) {
		return func(out Matrix, in []Matrix, a []float64, _ Draws) { f(slidingOf(a), out, in[0]) }
	}
	register(&operator{
		name: "MaxPool", label: windowLabel("max pool"), slides: toWindows, arity: 1, example: example, shape: pooled, run: by(kernel.Sliding.MaxPool),
		gradients: []gradient{func(c call, _, grad *Node) *Node { return c.again("MaxPoolGrad", grad, c.in[0]) }},
		export:    func(e exporter) string { return e.overImages("MaxPool", nil, e.input(0)) },
	}, &operator{
		name: "MaxPoolGrad", label: windowLabel("max pool′"), slides: toPixels, arity: 2, example: example, shape: unpooled,
		form: func(call) any { return routing{} },
		run:  routing{}.run,
		export: func(e exporter) string {
			s, x, picking := e.sliding(), e.input(1), e.picking()
			windows := func(x string) string {
				return e.reshape(e.overImages("Conv", nil, x, picking), -1, s.Windows(), s.Taps(), s.Channels)
			}
			inside := e.cast(windows(e.op("Expand", e.scalar(1), e.op("Shape", x))), onnxBool)
			first := e.Op("Hardmax", map[string]any{"axis": 2}, e.op("Where", inside, windows(x), e.scalar(-math.MaxFloat32)))
			return e.toImages(s.Depth(), 1, e.op("Mul", first, e.reshape(e.input(0), -1, s.Windows(), 1, s.Channels)), picking)
		},
	}, &operator{
		name: "AveragePool", label: windowLabel("average pool"), slides: toWindows, arity: 1, example: example, shape: pooled, run: by(kernel.Sliding.AveragePool),
		gradients: []gradient{func(c call, _, grad *Node) *Node {
			return c.again("Unpool", c.Scale(grad, 1/float64(c.sliding().Taps())))
		}},
		export: func(e exporter) string {
			return e.overImages("AveragePool", map[string]any{"count_include_pad": 1}, e.input(0))
		},
	}, &operator{
		name: "Unpool", label: windowLabel("unpool"), slides: toPixels, arity: 1, example: example, shape: unpooled, run: by(kernel.Sliding.Unpool),
		gradients: []gradient{func(c call, _, grad *Node) *Node {
			return c.Scale(c.again("AveragePool", grad), float64(c.sliding().Taps()))
		}},
		export: func(e exporter) string {
			s := e.sliding()
			ones := e.Matrix(Matrix{Rows: 1, Cols: s.Depth(), Data: slices.Repeat([]float32{1}, s.Depth())})
			return e.toImages(s.Channels, s.Channels, e.input(0), e.reshape(ones, s.Channels, 1, s.Y.Kernel, s.X.Kernel))
		},
	})
}
