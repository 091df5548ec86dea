package tabular

import (
	"encoding/json"
	"slices"

	"github.com/strata/strata/internal/kernel"
)

// Metrics is how a model does on some rows. As JSON it is one flat object.
type Metrics struct {
	// Rows is how many were measured.
	Rows int
	// Overall has, as the head allows:
	//
	//	squared_error, cross_entropy    of the reconstruction, summed over a row's scaled inputs
	//	error_rate, cross_entropy, auc  of a classifier; auc averages one class against the rest
	//	mse, r2                         of a regressor, in the targets' units, averaged over them
	//
	// A reconstruction also has the auc of its score, where labels of 0 and 1 mark anomalies.
	// A detector has flagged, the share of the other rows that lie above its threshold.
	// A network from [models.Define] has those that its outputs give, and the other
	// metrics that it reports.
	Overall map[string]float64
	// Detail has "recall" by class, or "mse_by_target" and "r2_by_target".
	Detail map[string]map[string]float64
}

// MarshalJSON implements [json.Marshaler].
func (m Metrics) MarshalJSON() ([]byte, error) {
	flat := map[string]any{}
	for name, value := range m.Overall {
		flat[name] = value
	}
	for name, values := range m.Detail {
		flat[name] = values
	}
	flat["rows"] = m.Rows
	return json.Marshal(flat)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Metrics) UnmarshalJSON(text []byte) error {
	var flat map[string]json.RawMessage
	if err := json.Unmarshal(text, &flat); err != nil {
		return err
	}
	*m = Metrics{Overall: map[string]float64{}, Detail: map[string]map[string]float64{}}
	for name, raw := range flat {
		var value float64
		var values map[string]float64
		if json.Unmarshal(raw, &value) == nil {
			m.Overall[name] = value
		} else if err := json.Unmarshal(raw, &values); err == nil {
			m.Detail[name] = values
		} else {
			return err
		}
	}
	m.Rows = int(m.Overall["rows"])
	delete(m.Overall, "rows")
	return nil
}

// ranking holds the scores of the rows that should score high, and of the others.
type ranking struct{ positives, negatives sample }

// mostRanked bounds the scores of each kind that one evaluation keeps.
const mostRanked = 1 << 21

func (r *ranking) add(score float32, positive bool, most int) {
	if positive {
		r.positives.add(score, most)
	} else {
		r.negatives.add(score, most)
	}
}

// sample holds all the scores that it is given, or of too many a random choice
// (Vitter's reservoir).
type sample struct {
	scores []float32
	seen   uint64
}

func (s *sample) add(score float32, most int) {
	if s.seen++; len(s.scores) < most {
		s.scores = append(s.scores, score)
	} else if at := kernel.Stream(0).Bits(s.seen) % s.seen; at < uint64(most) {
		s.scores[at] = score
	}
}

// area is the chance that a positive row outscores a negative one, with ties
// counting half. It needs rows of both kinds.
func (r *ranking) area() (area float64, ok bool) {
	positives, negatives := slices.Sorted(slices.Values(r.positives.scores)), slices.Sorted(slices.Values(r.negatives.scores))
	below, notAbove := 0, 0
	for _, score := range positives {
		for below < len(negatives) && negatives[below] < score {
			below++
		}
		for notAbove < len(negatives) && negatives[notAbove] <= score {
			notAbove++
		}
		area += float64(below+notAbove) / 2
	}
	return area / float64(len(positives)) / float64(len(negatives)), len(positives) > 0 && len(negatives) > 0
}
