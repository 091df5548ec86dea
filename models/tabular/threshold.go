package tabular

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/strata/strata/dataset"
)

// Where a model's metadata holds the threshold for anomalies, by each score.
const thresholdKey, energyThresholdKey = "score_threshold", "free_energy_threshold"

func (o ScoreOptions) thresholdKey() string {
	if o.FreeEnergy {
		return energyThresholdKey
	}
	return thresholdKey
}

// Threshold returns the score above which a row counts as an anomaly, if the model has one.
func (m Model) Threshold() (threshold float64, ok bool) { return m.threshold(thresholdKey) }

func (m Model) threshold(key string) (threshold float64, ok bool) {
	threshold, err := strconv.ParseFloat(m.Model.Metadata[key], 64)
	return threshold, err == nil
}

// FitThreshold stores in the model the threshold that flags the given share of
// a table's rows, which should be ordinary ones that it was not trained on. It
// must not run while the model is in use.
func (m Model) FitThreshold(t *dataset.Table, share float64) error {
	if !(share >= 0 && share < 1) || t.Len() == 0 {
		return errors.New("a threshold needs rows, and a share of at least 0 and less than 1")
	}
	if m.isStack() && m.Model.CheckGenerative() == nil {
		if err := m.fitThreshold(t, share, ScoreOptions{FreeEnergy: true}); err != nil {
			return err
		}
	}
	return m.fitThreshold(t, share, ScoreOptions{})
}

func (m Model) fitThreshold(t *dataset.Table, share float64, o ScoreOptions) error {
	var scores []float64
	m = m.briefly()
	for run := range m.runs(t) {
		scored, err := m.Score(run, o)
		if err != nil {
			return err
		}
		scores = append(scores, scored.Columns[0].Numbers...)
	}
	slices.Sort(scores)
	threshold := scores[len(scores)-1-int(math.Floor(share*float64(len(scores))))]
	m.Model.Metadata[o.thresholdKey()] = strconv.FormatFloat(threshold, 'g', -1, 64)
	return nil
}
