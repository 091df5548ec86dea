package layers_test

import (
	"fmt"
	"testing"

	"github.com/strata/strata/layers"
)

func TestATypeThatEmbedsAnotherDoesNotTakeItsTraits(t *testing.T) {
	type ownBits struct{ layers.Binary }
	type ownNumbers struct{ layers.Gaussian }
	const none = "false [] cross_entropy squared_error"
	mixed := layers.Mixed{Parts: []layers.Part{{Units: layers.Binary{}, Size: 1}, {Units: layers.LearnedGaussian{}, Size: 1}, {Units: ownNumbers{}, Size: 1}}}
	for _, c := range []struct {
		units layers.Units
		want  string
	}{
		{layers.Binary{}, "true [] cross_entropy squared_error"},
		{layers.Gaussian{}, "false [0 1 2] squared_error squared_error"},
		{layers.Linear{}, "false [0 1 2] squared_error squared_error"},
		{layers.LearnedGaussian{}, "false [0 1 2] cross_entropy squared_error"},
		{layers.Categorical{}, "false [] cross_entropy error_rate"},
		{mixed, "false [1] cross_entropy squared_error"},
		{layers.Softmax{}, none}, {layers.Exponential{}, none}, {ownBits{}, none}, {ownNumbers{}, none},
	} {
		cost, metric := layers.Criteria(c.units)
		if got := fmt.Sprintf("%t %v %s %s", layers.IsBinary(c.units), layers.NormalUnits(c.units, 3), cost.Name, metric.Name); got != c.want {
			t.Errorf("%T has %q; expected %q", c.units, got, c.want)
		}
	}
}
