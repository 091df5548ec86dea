package spec

import (
	"cmp"
	"slices"
)

// Inherit fills in the network from the model that network.from names, given
// that model's visible units and the kinds, sizes, windows and units of its layers. Where the
// spec says otherwise it is an error, and the spec is left as it was.
//
// The spec may list more layers than the model has, which are new, or fewer,
// which leaves the top ones out. But a list whose last layer has no size only
// annotates the model's layers, and the rest of them are added.
func (s *Spec) Inherit(visible string, layers []Layer) error {
	n := s.Network
	if n.Visible != "" && unitType(n.Visible) != unitType(visible) {
		return s.Errorf("network.visible", "network.visible is %s, but %s has %s; remove it", n.Visible, n.From, visible)
	}
	n.Visible, n.Layers = visible, slices.Clone(n.Layers)
	if listed := len(n.Layers); listed == 0 || n.Layers[listed-1].Size == 0 && !n.Layers[listed-1].pools() {
		n.Layers = append(n.Layers, make([]Layer, max(len(layers)-listed, 0))...)
	}
	for i, have := range layers[:min(len(layers), len(n.Layers))] {
		l, path := &n.Layers[i], layerPath(i)
		l.Size, l.Units = cmp.Or(l.Size, have.Size), cmp.Or(l.Units, have.Units)
		l.Kind, l.Kernel = cmp.Or(l.Kind, have.Kind), cmp.Or(l.Kernel, have.Kernel)
		l.Stride, l.Padding = cmp.Or(l.Stride, have.Stride), cmp.Or(l.Padding, have.Padding)
		if l.kind() != have.kind() {
			return s.Errorf(path+".kind", "%s.kind is %s, but that layer of %s is %s; remove it", path, l.Kind, n.From, have.kind().Name)
		}
		if l.Size != have.Size {
			return s.Errorf(path+".size", "%s.size is %d, but that layer of %s has %d; remove it", path, l.Size, n.From, have.Size)
		}
		if unitType(l.Units) != unitType(have.Units) {
			return s.Errorf(path+".units", "%s.units is %s, but that layer of %s has %s; remove it", path, l.Units, n.From, unitType(have.Units))
		}
	}
	for i := len(layers); i < len(n.Layers); i++ {
		if path := layerPath(i); n.Layers[i].Frozen {
			return s.Errorf(path+".frozen", "%s is frozen, but %s has no such layer; remove frozen", path, n.From)
		}
	}
	s.Network = n
	return nil
}
