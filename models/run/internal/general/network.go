// Package general builds the network of a spec whose layers are no plain stack.
//
// Each layer gives dropout(units(norm(kind(inputs)) + add)). A decoder is the
// same network backwards, for which each kind gives its way down.
package general

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/catalog"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/spec"
)

// Network holds the parameters of a spec's layers and of its head.
type Network struct {
	spec   *spec.Spec
	data   *prep.Pipeline
	bank   *layers.Bank
	input  *layer // stands for the data
	layers []*layer
	head   *layers.Dense // nil unless the network predicts
	// amounts are the runs of the data's inputs that are no ids, and so make up input.
	amounts []span
	// varianceBias is that of variational codes, and logDeviation that of the Gaussian units that they explain.
	varianceBias, logDeviation *graph.Param
}

// layer is one of a spec's, with its name filled in. Its value is what it gives.
type layer struct {
	spec.Layer
	mapping
	value
	index   int
	inputs  []*layer // a column of the data is a layer too, with only a span
	add     *layer
	span    *span
	respond func(g *graph.Graph, a *graph.Node) *graph.Node
}

// New checks a resolved spec's layers against the data, and draws their first weights.
func New(s *spec.Spec, data *prep.Pipeline) (*Network, error) {
	n := &Network{spec: s, data: data, bank: &layers.Bank{Seed: spec.Value(s.Seed)}}
	var err error
	if n.input, err = n.dataLayer(); err != nil {
		return nil, err
	}
	for i := range s.Network.Layers {
		l, err := n.newLayer(i)
		if err != nil {
			return nil, err
		}
		n.layers = append(n.layers, l)
	}
	if s.Network.IsVariational() {
		n.addVariances()
	}
	switch models.Head(s.Network.Head) {
	case models.Classifier:
		err = n.addHead(layers.Categorical{})
	case models.Regressor:
		err = n.addHead(layers.Linear{})
	}
	return n, err
}

func (n *Network) decodes() bool {
	head := models.Head(n.spec.Network.Head)
	return head == models.Decoder || head == models.NoHead
}

func (n *Network) top() *layer { return n.layers[len(n.layers)-1] }

// errorf points at a key of a layer, or with "" at the layer.
func (n *Network) errorf(l *layer, key, format string, args ...any) error {
	path := fmt.Sprint("network.layers.", l.index)
	if key != "" {
		path += "." + key
	}
	return n.spec.Errorf(path, "%s: %s", l.Name, fmt.Sprintf(format, args...))
}

// named returns the earlier layer of a name, which resolving has checked, or else the data.
func (n *Network) named(name string) *layer {
	if i := slices.IndexFunc(n.layers, func(l *layer) bool { return l.Name == name }); i >= 0 {
		return n.layers[i]
	}
	return n.input
}

func (n *Network) newLayer(i int) (l *layer, err error) {
	l = &layer{Layer: n.spec.Network.Layers[i], index: i}
	l.Name = n.spec.Network.NameOf(i)
	isCode := i == len(n.spec.Network.Layers)-1 && l.Kind != catalog.Sum
	if reserved.MatchString(l.Name) || l.Name == task.Code && !isCode {
		return nil, n.errorf(l, "name", "the name has a dot, or is that of the head or of an output; choose another")
	}
	if l.inputs, err = n.inputsOf(l); err != nil {
		return nil, err
	}
	if l.units, l.respond, err = activation(l.Units); err != nil {
		return nil, n.errorf(l, "units", "%v", err)
	}
	site := site{Layer: l.Layer, inputs: l.inputValues(), hidden: l.units, seed: n.bank.Seed, bank: n.bank}
	site.readsData = !slices.ContainsFunc(l.inputs, func(in *layer) bool { return in != n.input && in.span == nil })
	if n.decodes() {
		site.decoder = decoderName(l)
	}
	kind := catalog.Kinds.Named(cmp.Or(l.Kind, catalog.Dense))
	if l.mapping, err = kinds[kind.Name](site); err != nil {
		return nil, n.errorf(l, "", "%v", err)
	} else if n.decodes() && l.down == nil {
		return nil, n.errorf(l, "kind", "a layer of the kind %s has no way down, which a decoder needs; name a target, or use another kind", kind.Name)
	}
	if l.shape, l.part = l.result, cmp.Or(l.partSize, l.result.size()); l.Add != "" {
		if l.add = n.named(l.Add); l.add.shape != l.shape {
			return nil, n.errorf(l, "add", "it has %v values, but %s, which it adds, has %v; give both one shape", l.shape, l.Add, l.add.shape)
		}
	}
	if l.keepsUnits && l.Units == "gaussian" && l.Norm == "" && l.add == nil {
		l.units = site.input().units
	}
	return l, nil
}

func (l *layer) inputValues() (values []value) {
	for _, in := range l.inputs {
		values = append(values, in.value)
	}
	return values
}

// note is what pictures say of the layer: its units, or its kind where those do nothing.
func (l *layer) note() string {
	if l.Units == "gaussian" && catalog.Kinds.Named(l.Kind).Linear {
		return l.Kind
	}
	return l.Units
}

// noteDown names the units that the way down leads to. A pooling has a note of its own.
func (l *layer) noteDown() string {
	if windows[l.Kind].Pools() {
		return ""
	}
	return l.inputs[0].note()
}

func decoderName(l *layer) string { return fmt.Sprint("decoder", l.index+1) }

func (n *Network) addHead(units layers.Units) (err error) {
	n.head, err = layers.New(layers.Config{
		Name: "output", Inputs: n.top().shape.size(), Outputs: n.data.TargetWidth(), Visible: n.top().units, Hidden: units, Init: layers.Glorot, Seed: n.bank.Seed,
	})
	if err != nil {
		return n.spec.Errorf("network.head", "%v", err)
	} else if n.top().Kind == catalog.Sum {
		return n.fixHead()
	}
	return nil
}

// Owns reports whether a parameter belongs to layer i, on the way up.
func (n *Network) Owns(i int, p *graph.Param) bool {
	return strings.HasPrefix(p.Name, n.layers[i].Name+".")
}
