package ensemble

import (
	"errors"
	"fmt"
	"maps"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
)

// Stack returns the plain stack that comes closest to an ensemble's first member, for a stack to start
// from. It has rectified units, no head, and none of the inputs that the member adds to the data's.
func Stack(m *models.Model) (*models.Model, error) {
	n, err := NetworkOf(m)
	if err != nil || m.Preprocessing == nil {
		return nil, errors.Join(err, errors.New("the ensemble's record of itself is damaged"))
	}
	a := models.Architecture{Inputs: m.Preprocessing.Width(), Visible: layers.Gaussian{}, Head: models.NoHead}
	for _, l := range n.Layers {
		a.Layers = append(a.Layers, models.Layer{Size: l.Size, Units: layers.Rectified{}, Init: layers.Zero})
	}
	stack, err := models.New(a)
	if err != nil {
		return nil, err
	}
	values := map[string]graph.Matrix{}
	for _, p := range m.Params() {
		values[p.Name] = p.Value
	}
	for i, l := range stack.Encoder {
		name := fmt.Sprint(firstNetwork(n.Members), ".layer", i+1)
		weights, scales := values[name+".weights"], values[name+".scales"]
		if weights.Rows < l.Inputs() || weights.Cols < l.Outputs() || i == 0 && len(scales.Data) <= (l.Inputs()-1)*n.Folds {
			return nil, fmt.Errorf("the ensemble has no %s of the size that it records", name)
		}
		for j := range l.Inputs() {
			to := l.Weights.Value.Row(j)
			if copy(to, weights.Row(j)); i == 0 {
				kernel.Scale(to, scales.Data[j*n.Folds], to)
			}
		}
		copy(l.Bias.Value.Data, values[name+".bias"].Data)
	}
	stack.Preprocessing, stack.Metadata = m.Preprocessing, maps.Clone(m.Metadata)
	return stack, nil
}

func firstNetwork(members []string) string {
	for _, n := range kinds {
		for _, member := range members {
			if member == n.name {
				return member
			}
		}
	}
	return ""
}
