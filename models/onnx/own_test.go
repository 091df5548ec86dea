package onnx_test

import (
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/onnx"
)

// plain has the required methods of Gaussian units, and none of the optional ones.
type plain struct{ layers.Units }

func (plain) Name() string { return "plain" }

// leaky is a unit type of a user's own, good for applying but not for training.
type leaky struct{ plain }

func (leaky) Name() string { return "leaky" }

func (leaky) Range() (low, high float64) { return layers.Gaussian{}.Range() }

func (leaky) Mean(mean, a []float32) {
	for j := range a {
		mean[j] = max(a[j], a[j]/4)
	}
}

// ExportMean takes a detour to use every kind of attribute.
func (leaky) ExportMean(g *onnx.Graph, a onnx.Value) onnx.Value {
	a = g.OpWith("Transpose", onnx.Attributes{"perm": []int{0, 1}}, a)
	a = g.OpWith("Einsum", onnx.Attributes{"equation": "ij->ij"}, a)
	return g.OpWith("LeakyRelu", onnx.Attributes{"alpha": 0.25}, a)
}

// halfScaled has half of the data as its state, but tells ONNX only its mean.
type halfScaled struct{ layers.Gaussian }

func (halfScaled) Name() string { return "halved" }

func (halfScaled) State(g *graph.Graph, x *graph.Node) (state, gain *graph.Node) {
	return g.Scale(x, 0.5), nil
}

func (halfScaled) Data(g *graph.Graph, state *graph.Node) *graph.Node { return g.Scale(state, 2) }

func (halfScaled) ExportMean(_ *onnx.Graph, a onnx.Value) onnx.Value { return a }

type halved struct{ halfScaled }

func (halved) ExportState(g *onnx.Graph, x onnx.Value) (state, gain onnx.Value) {
	return g.Op("Mul", x, g.Constant(0.5)), ""
}

func (halved) ExportData(g *onnx.Graph, state onnx.Value) onnx.Value {
	return g.Op("Add", state, state)
}

// scripted exports whatever it is told to.
type scripted struct {
	layers.Gaussian
	export func(g *onnx.Graph, a onnx.Value) onnx.Value
}

func (s scripted) ExportMean(g *onnx.Graph, a onnx.Value) onnx.Value { return s.export(g, a) }
