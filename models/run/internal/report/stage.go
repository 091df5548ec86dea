package report

import (
	"maps"
	"slices"

	"github.com/strata/strata/models/run/internal/stages"
)

// stage is a stage with its epochs.
type stage struct {
	stages.Stage
	epochs []Epoch
}

func stagesOf(epochs []Epoch) (all []stage) {
	for _, e := range epochs {
		i := slices.IndexFunc(all, func(s stage) bool { return s.Name == e.Stage.Name })
		if i < 0 {
			i, all = len(all), append(all, stage{Stage: e.Stage})
		}
		all[i].epochs = append(all[i].epochs, e)
	}
	return all
}

func (s stage) metrics() []string {
	keys := map[string]float64{}
	for _, e := range s.epochs {
		maps.Copy(keys, e.Train)
		maps.Copy(keys, e.Validation)
	}
	return slices.SortedFunc(maps.Keys(keys), compareMetrics)
}

// curve returns the epochs in which a metric was measured on a split, and its values.
func (s stage) curve(split, key string) (epochs, values []float64) {
	for _, e := range s.epochs {
		measured := e.Train
		if split == "validation" {
			measured = e.Validation
		}
		if v, ok := measured[key]; ok {
			epochs, values = append(epochs, float64(e.Epoch)), append(values, v)
		}
	}
	return epochs, values
}
