package general

import (
	"slices"
	"strconv"

	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/internal/extent"
	"github.com/strata/strata/models/spec"
)

// windows gives the kinds that slide a window their names in package layers.
var windows = map[string]layers.Kind{"conv": layers.Conv, "pool": layers.MaxPool, "average-pool": layers.AveragePool}

func init() {
	for name := range windows {
		kinds[name] = window
	}
}

// Sizes returns the keys that settle a resolved layer's sizes. Any kind without a window counts as dense.
func Sizes(l spec.Layer) extent.Layer {
	padding, _ := strconv.Atoi(string(l.Padding))
	if l.Padding == spec.Same {
		padding = graph.Same
	}
	return extent.Layer{Kind: windows[l.Kind], Size: l.Size, Window: graph.Window{Kernel: l.Kernel, Stride: l.Stride, Padding: padding}}
}

// Keys returns those that describe a model's layer.
func Keys(l *layers.Dense) spec.Layer {
	keys := spec.Layer{Size: l.Bias.Value.Cols, Units: l.Hidden.Name()}
	for name, kind := range windows {
		if kind == l.Kind {
			keys.Kind, keys.Kernel, keys.Stride, keys.Padding = name, l.Window.Kernel, l.Window.Stride, spec.Padding(strconv.Itoa(l.Window.Padding))
		}
	}
	if l.Window.Padding == graph.Same {
		keys.Padding = spec.Same
	}
	if l.Kind.Pools() {
		keys.Units = "linear"
	}
	return keys
}

// Image returns the shape of a pipeline's inputs, or zero if they are no images. The pipeline may be nil.
func Image(p *prep.Pipeline) (image graph.Image) {
	if p != nil && !permuted(p.Features()) {
		image.Height, image.Width, image.Channels = p.ImageShape()
	}
	return image
}

func permuted(features []prep.Feature) bool {
	return !slices.IsSortedFunc(features, func(a, b prep.Feature) int { return a.Position - b.Position })
}

// window builds a convolution or a pooling.
func window(s site) (mapping, error) {
	in := s.input()
	below := graph.Image{Height: in.shape.height, Width: in.shape.width, Channels: in.shape.channels}
	if in.shape.places() == 1 && s.readsData {
		below = extent.Data(in.shape.size(), graph.Image{})
	}
	sizes := Sizes(s.Layer)
	e, err := sizes.Over(below)
	if err != nil {
		return mapping{}, err
	}
	c := layers.Config{Name: s.Name, Kind: sizes.Kind, Window: e.Window, Visible: in.units}
	if !c.Kind.Pools() {
		c.Outputs, c.Hidden, c.Init, c.Seed = s.Size, s.hidden, Init(s.Layer), s.seed
	}
	l, err := layers.New(c)
	if err != nil {
		return mapping{}, err
	}
	m := s.through(l, shape{e.Output.Height, e.Output.Width, e.Output.Channels})
	m.keepsUnits = c.Kind.Pools()
	return m, nil
}

// pooled reports whether the next layer pools this one, and so takes its share of finetune.dropout.
func (n *Network) pooled(l *layer) bool {
	return l != n.top() && windows[n.layers[l.index+1].Kind].Pools() && slices.Contains(n.layers[l.index+1].inputs, l)
}
