// Package extent works out a layer's sizes from those below it, and allocates nothing.
package extent

import (
	"cmp"
	"errors"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// Layer has the keys that settle a layer's sizes. Its window is over nothing yet.
type Layer struct {
	Kind   layers.Kind
	Size   int
	Window graph.Window
}

// Extent is how large a layer is. The counts are floats, so that a mistyped size cannot overflow.
type Extent struct {
	// Window is zero for a fully connected layer, whose Output is one pixel.
	Window graph.Window
	Output graph.Image
	// Weights counts the weights, and Products the multiply-adds for one row.
	Weights, Products float64
}

// Data returns the shape of so many inputs: the image's, if that is not zero, and else a sequence.
func Data(inputs int, image graph.Image) graph.Image {
	return cmp.Or(image, graph.Image{Height: 1, Width: inputs, Channels: 1})
}

// Over returns the layer's extent on top of values of a shape.
func (l Layer) Over(below graph.Image) (Extent, error) {
	if l.Kind == layers.FullyConnected {
		weights := float64(below.Height) * float64(below.Width) * float64(below.Channels) * float64(l.Size)
		return Extent{l.Window, graph.Image{Height: 1, Width: 1, Channels: l.Size}, weights, weights}, nil
	}
	if l.Window.Over = below; l.Kind.Pools() {
		l.Window.Stride = cmp.Or(l.Window.Stride, l.Window.Kernel)
	}
	if err := l.Window.Check(); err != nil {
		return Extent{}, err
	} else if below.Height*below.Width == 1 && l.Window.Kernel > 1 {
		return Extent{}, errors.New("its input is a dense layer or a single pixel, so a window has nowhere to slide; put it lower, or remove it")
	} else if l.Kind.Pools() {
		return Extent{Window: l.Window, Output: l.Window.Output(below.Channels)}, nil
	}
	weights := float64(l.Window.Patch().Size()) * float64(l.Size)
	return Extent{l.Window, l.Window.Output(l.Size), weights, weights * float64(l.Window.Output(1).Size())}, nil
}
