package general

import (
	"fmt"
	"strconv"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// shape arranges a row's values as an image, with the channels of each place together.
type shape struct{ height, width, channels int }

// flat is the shape of values that are no image.
func flat(size int) shape { return shape{1, 1, size} }

func (s shape) places() int { return s.height * s.width }

func (s shape) size() int { return s.places() * s.channels }

func (s shape) String() string {
	if s.places() == 1 {
		return strconv.Itoa(s.channels)
	}
	return fmt.Sprintf("%d x %d x %d", s.height, s.width, s.channels)
}

// value describes what a layer gives.
type value struct {
	shape shape
	units layers.Units
	// ids is how many a column of them has. part is the size of each column's values in an embedding, and else that of all.
	ids, part int
}

// joined describes values side by side. Images of one size join by their channels, and anything else is flattened.
func joined(values []value) value {
	all := values[0]
	for _, v := range values[1:] {
		if all.units.Name() != v.units.Name() {
			all.units = layers.Linear{}
		}
		if all.shape.height == v.shape.height && all.shape.width == v.shape.width {
			all.shape.channels += v.shape.channels
		} else {
			all.shape = flat(all.shape.size() + v.shape.size())
		}
	}
	return all
}

// byPlace applies f to a matrix with one row for each place of each image.
func byPlace(g *graph.Graph, x *graph.Node, places int, f func(*graph.Node) *graph.Node) *graph.Node {
	rows, cols := graph.Dims(x)
	y := f(g.Reshape(x, rows*places, cols/places))
	_, channels := graph.Dims(y)
	return g.Reshape(y, rows, places*channels)
}

// join puts the layer's inputs side by side, as [site.input] describes.
func (s site) join(g *graph.Graph, inputs []*graph.Node) *graph.Node {
	return sideBySide(g, inputs, s.input().shape.places())
}

func sideBySide(g *graph.Graph, inputs []*graph.Node, places int) *graph.Node {
	if len(inputs) == 1 {
		return inputs[0]
	}
	left, right := sideBySide(g, inputs[:len(inputs)/2], places), sideBySide(g, inputs[len(inputs)/2:], places)
	rows, cols := graph.Dims(right)
	return byPlace(g, left, places, func(left *graph.Node) *graph.Node { return g.Concat(left, g.Reshape(right, rows*places, cols/places)) })
}

// split undoes the joining of some values.
func split(g *graph.Graph, x *graph.Node, values []value) (parts []*graph.Node) {
	if len(values) == 1 {
		return []*graph.Node{x}
	}
	first, places := 0, joined(values).shape.places()
	for _, v := range values {
		end := first + v.shape.size()/places
		parts = append(parts, byPlace(g, x, places, func(x *graph.Node) *graph.Node { return g.Columns(x, first, end) }))
		first = end
	}
	return parts
}
