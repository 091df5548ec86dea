package spec

import "fmt"

// HoldsPCA says why the layers cannot start as PCA, or is empty.
func (n Network) HoldsPCA() string {
	switch {
	case !n.IsStack() || len(n.Layers) == 0:
		return "PCA needs a plain stack of layers"
	case n.From != "":
		return "network.from gives the first weights"
	case unitType(n.Visible) != "gaussian" || unitType(n.Layers[len(n.Layers)-1].Units) != "gaussian":
		return "PCA needs gaussian visible units and a linear code"
	}
	code := n.Layers[len(n.Layers)-1].Size
	for i, l := range n.Layers {
		if units := unitType(l.Units); l.kind().Name != "dense" || (units != "gaussian" || l.Size < code) && (units != "rectified" || l.Size < 2*code) {
			return fmt.Sprintf("to carry PCA, %s needs %d linear units or %d rectified ones, fully connected", layerPath(i), code, 2*code)
		}
	}
	return ""
}

func (s *Spec) unusedInit(m *unusedKeys) {
	if s.Network.Init != "" {
		m.addIf(s.general().head != "decoder", "network.init", "PCA needs a decoder")
		m.add("network.init", s.Network.HoldsPCA())
		m.addIf(len(s.pretrained()) > 0, "network.init", "pretraining would replace the first weights")
	}
}
