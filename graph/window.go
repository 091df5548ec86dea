package graph

import (
	"cmp"
	"fmt"
	"maps"

	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// Image is the shape of a row whose values run along the channels first, then the
// width, then the height, as in a [dataset.Block]. A sequence has the height 1.
type Image struct{ Height, Width, Channels int }

// Size returns the number of values in the row.
func (i Image) Size() int { return i.Height * i.Width * i.Channels }

// String gives the shape as in "28×28×1".
func (i Image) String() string { return fmt.Sprintf("%d×%d×%d", i.Height, i.Width, i.Channels) }

// Window is a square of pixels that slides over an image, for a convolution or for
// pooling. Along a side of one pixel it is one pixel wide, so it serves sequences too.
type Window struct {
	// Over is the shape of the images.
	Over Image
	// Kernel is the length of the square's side.
	Kernel int
	// Stride is the distance between windows. Zero means 1.
	Stride int
	// Padding is the number of pixels added on every side, below Kernel, or else [Same].
	Padding int
}

// Same is the padding that keeps an image's size, divided by the stride and rounded up.
// Where that takes an odd number of pixels, the extra one goes last.
const Same = kernel.Same

// Check returns the reason why the window cannot slide over its images, or nil.
func (w Window) Check() error { return w.sliding().Check() }

// Output returns the shape that has a pixel of so many channels for each place of a valid window.
func (w Window) Output(channels int) Image {
	s := w.sliding()
	return Image{s.Y.Windows(), s.X.Windows(), channels}
}

// Patch returns the shape of what one window covers. Its size is the number of rows of a convolution's weights.
func (w Window) Patch() Image {
	s := w.sliding()
	return Image{s.Y.Kernel, s.X.Kernel, s.Channels}
}

func (w Window) sliding() kernel.Sliding {
	return kernel.Slide(w.Over.Height, w.Over.Width, w.Over.Channels, w.Kernel, cmp.Or(w.Stride, 1), w.Padding)
}

// slide adds an op whose attributes are a window's.
func (g *Graph) slide(name string, w Window, inputs ...*Node) *Node {
	if err := w.Check(); err != nil {
		g.Fail(err)
	}
	return g.callWith(name, attributesOf(w.sliding()), inputs...)
}

// attributesOf lists the channels, and then for the height and the width: the
// size, the kernel, the stride, and the padding before and after.
func attributesOf(s kernel.Sliding) []float64 {
	y, x := s.Y, s.X
	return floats(s.Channels, y.Size, y.Kernel, y.Stride, y.Before, y.After, x.Size, x.Kernel, x.Stride, x.Before, x.After)
}

func slidingOf(a []float64) kernel.Sliding {
	axis := func(a []float64) kernel.Axis {
		return kernel.Axis{Size: int(a[0]), Kernel: int(a[1]), Stride: int(a[2]), Before: int(a[3]), After: int(a[4])}
	}
	return kernel.Sliding{Channels: int(a[0]), Y: axis(a[1:]), X: axis(a[6:])}
}

// windowLabel gives a label such as "conv 3×3, stride 2".
func windowLabel(name string) func([]float64) string {
	return func(a []float64) string {
		s := slidingOf(a)
		label := fmt.Sprintf("%s %d×%d", name, s.Y.Kernel, s.X.Kernel)
		if stride := max(s.Y.Stride, s.X.Stride); stride > 1 {
			label += fmt.Sprint(", stride ", stride)
		}
		return label
	}
}

// sliding returns the op's attributes, once it has checked them.
func (c call) sliding() kernel.Sliding {
	c.wholes()
	s := slidingOf(c.attributes)
	if err := s.Check(); err != nil {
		c.failf("op %q: %w", c.label, err)
	}
	return s
}

// images is the shape of the rows that the window slides over, and responses that of
// rows with so many channels for each window. Both check the given inputs against it.
func (c call) images(inputs ...*Node) tensor.Shape {
	s := c.sliding()
	return c.rowsOf(Image{s.Y.Size, s.X.Size, s.Channels}, inputs)
}

func (c call) responses(channels int, inputs ...*Node) tensor.Shape {
	s := c.sliding()
	return c.rowsOf(Image{s.Y.Windows(), s.X.Windows(), channels}, inputs)
}

func (c call) rowsOf(shape Image, inputs []*Node) tensor.Shape {
	want, _ := Dims(c.in[0])
	for _, in := range inputs {
		if rows, cols := Dims(in); rows != want || cols != shape.Size() {
			c.failf("op %q needs %d rows of %v = %d values, but got %d x %d", c.label, want, shape, shape.Size(), rows, cols)
		}
	}
	return tensor.Shape{want, shape.Size()}
}

// ONNX has the channels first, so its operators stand between two transpositions.

func (e exporter) sliding() kernel.Sliding {
	a := make([]float64, len(e.node.Attributes))
	for i := range a {
		a[i] = e.fixed(i)
	}
	return slidingOf(a)
}

func (e exporter) reshape(x string, shape ...int) string {
	return e.op("Reshape", x, e.Integers(shape...))
}

func (e exporter) transpose(x string, order ...int) string {
	return e.Op("Transpose", map[string]any{"perm": order}, x)
}

// overImages applies an operator to the rows x, which are images, and returns rows again.
func (e exporter) overImages(operator string, more map[string]any, x string, others ...string) string {
	s := e.sliding()
	return e.planar(operator, more, e.reshape(x, -1, s.Y.Size, s.X.Size, s.Channels), others)
}

// toImages is the transposed convolution of the rows h, which have so many channels for each window.
func (e exporter) toImages(channels, groups int, h string, others ...string) string {
	s := e.sliding()
	// What the last window falls short of the padded image's end.
	short := func(a kernel.Axis) int { return (a.Size + a.Before + a.After - a.Kernel) % a.Stride }
	more := map[string]any{"group": groups, "output_padding": []int{short(s.Y), short(s.X)}}
	return e.planar("ConvTranspose", more, e.reshape(h, -1, s.Y.Windows(), s.X.Windows(), channels), others)
}

func (e exporter) planar(operator string, more map[string]any, x string, others []string) string {
	s := e.sliding()
	attributes := map[string]any{
		"kernel_shape": []int{s.Y.Kernel, s.X.Kernel}, "strides": []int{s.Y.Stride, s.X.Stride},
		"pads": []int{s.Y.Before, s.X.Before, s.Y.After, s.X.After},
	}
	maps.Copy(attributes, more)
	y := e.Op(operator, attributes, append([]string{e.transpose(x, 0, 3, 1, 2)}, others...)...)
	return e.op("Flatten", e.transpose(y, 0, 2, 3, 1))
}

// filters turns weights into ONNX's order: filter, channel, height, width.
func (e exporter) filters(weights string) string {
	s := e.sliding()
	return e.transpose(e.reshape(weights, s.Y.Kernel, s.X.Kernel, s.Channels, -1), 3, 2, 0, 1)
}

// picking returns the filters that each give one value of the window.
func (e exporter) picking() string {
	depth := e.sliding().Depth()
	return e.filters(e.op("EyeLike", e.op("ConstantOfShape", e.Integers(depth, depth))))
}
