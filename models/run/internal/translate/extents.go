package translate

import (
	"fmt"

	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/extent"
	"github.com/strata/strata/models/run/internal/general"
	"github.com/strata/strata/models/spec"
)

// Extents returns the sizes of a resolved stack's layers, up to the first whose window does not fit.
func Extents(s *spec.Spec, data Shape) (extents []extent.Extent, err error) {
	below := extent.Data(data.Inputs, general.Image(data.Pipeline))
	for i, l := range s.Network.Layers {
		e, err := general.Sizes(l).Over(below)
		if err != nil {
			return extents, s.Errorf(fmt.Sprint("network.layers.", i), "%s: %v", s.Network.NameOf(i), err)
		}
		extents, below = append(extents, e), e.Output
	}
	return extents, nil
}

// Layers describes a stack's layers in a spec's keys.
func Layers(m *models.Model) (described []spec.Layer) {
	for _, l := range m.Encoder {
		described = append(described, general.Keys(l))
	}
	return described
}
