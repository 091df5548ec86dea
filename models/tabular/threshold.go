package tabular

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/internal/task"
)

func (m Model) thresholdKey(o ScoreOptions) string {
	switch {
	case o.FreeEnergy:
		return task.EnergyThreshold
	case m.detects(o):
		return task.DetectorThreshold
	}
	return task.OwnThreshold
}

// Threshold returns the score above which a row counts as an anomaly, if the model has one.
func (m Model) Threshold() (threshold float64, ok bool) { return task.Threshold(m.Model) }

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
	if m.Model.Detector != nil && !task.Of(m.Model).OwnScore {
		if err := m.fitThreshold(t, share, ScoreOptions{Reconstruction: true}); err != nil {
			return err
		}
	}
	return m.fitThreshold(t, share, ScoreOptions{})
}

func (m Model) fitThreshold(t *dataset.Table, share float64, o ScoreOptions) error {
	var scores []float64
	m = m.briefly()
	for run, err := range m.runs(t) {
		if err != nil {
			return err
		}
		scored, err := m.Score(run, o)
		if err != nil {
			return err
		}
		scores = append(scores, scored.Columns[0].Numbers...)
	}
	slices.Sort(scores)
	threshold := scores[len(scores)-1-int(math.Floor(share*float64(len(scores))))]
	task.SetThreshold(m.Model, m.thresholdKey(o), threshold)
	return nil
}
