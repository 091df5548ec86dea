package general

import (
	"fmt"
	"slices"

	"github.com/strata/strata/internal/spelling"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/internal/catalog"
	"github.com/strata/strata/models/spec"
)

// span is a run of the data's inputs.
type span struct{ first, end int }

// dataLayer describes the data's inputs, but for ids.
func (n *Network) dataLayer() (*layer, error) {
	name := n.spec.Network.Visible
	units, err := layers.Named(name)
	_, constrained := units.(layers.Constrained)
	if _, scaled := units.(layers.Scaled); err != nil || scaled || constrained {
		return nil, n.spec.Errorf("network.visible", "%s units need a plain stack of layers; use gaussian or binary ones", name)
	}
	width := 0
	for j, f := range n.data.Features() {
		if f.IDs > 0 {
			continue
		}
		if width++; len(n.amounts) == 0 || n.amounts[len(n.amounts)-1].end < j {
			n.amounts = append(n.amounts, span{j, j})
		}
		n.amounts[len(n.amounts)-1].end++
	}
	l := &layer{Layer: spec.Layer{Name: n.spec.Network.NameOf(-1)}, value: value{shape: flat(width), units: units, part: width}, index: -1}
	if image := Image(n.data); image.Size() == width && width > 0 {
		l.shape = shape{image.Height, image.Width, image.Channels}
	}
	return l, nil
}

// inputsOf returns the layers that l reads, and then its columns of the data.
func (n *Network) inputsOf(l *layer) (inputs []*layer, err error) {
	for _, name := range n.spec.Network.InputsOf(l.index) {
		inputs = append(inputs, n.named(name))
	}
	if len(n.amounts) == 0 && slices.Contains(inputs, n.input) {
		return nil, n.errorf(l, "inputs", "it reads input, but every column holds ids, which only an embedding reads")
	}
	if l.Columns != nil && n.decodes() {
		return nil, n.errorf(l, "columns", "a decoder rebuilds all columns at once; name a target, or remove columns")
	}
	for i, name := range spec.Value(l.Columns) {
		s, err := n.column(name)
		if err != nil {
			return nil, n.errorf(l, "columns", "%v", err)
		}
		switch ids := n.data.Features()[s.first].IDs; {
		case slices.Contains((*l.Columns)[:i], name):
			return nil, n.errorf(l, "columns", "the column %q is named twice", name)
		case ids > 0 && l.Kind != catalog.Embedding:
			return nil, n.errorf(l, "columns", "the column %q holds ids, which only an embedding reads; name that layer in inputs", name)
		case ids == 0 && l.Kind == catalog.Embedding:
			return nil, n.errorf(l, "columns", "the column %q is not read as ids; remove its settings from data.columns, or start from a model that embeds it", name)
		default:
			inputs = append(inputs, &layer{span: &s, value: value{flat(s.end - s.first), n.input.units, ids, s.end - s.first}})
		}
	}
	return inputs, nil
}

// column returns the inputs that come from a column of the data.
func (n *Network) column(name string) (s span, err error) {
	names := n.data.Columns()
	column := slices.Index(names, name)
	if near := spelling.Nearest(name, names); column < 0 && near != "" {
		return s, fmt.Errorf("no input comes from a column %q; did you mean %q?", name, near)
	} else if column < 0 {
		return s, fmt.Errorf("no input comes from a column %q; the data lacks it, or it is a target or is left out", name)
	}
	for j, f := range n.data.Features() {
		switch {
		case f.Column != column:
		case s.end == 0:
			s = span{j, j + 1}
		case s.end == j:
			s.end++
		default:
			return s, fmt.Errorf("data.permute scatters the inputs of the column %q; remove it", name)
		}
	}
	return s, nil
}
