package tabular

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/internal/series"
	"github.com/strata/strata/models/internal/task"
)

func (m Model) detects(o ScoreOptions) bool {
	return m.Model.Detector != nil && !o.FreeEnergy && !o.Reconstruction
}

// rewording returns a model whose warnings say what a detector makes of a new label.
func (m Model) rewording() Model {
	return Model{m.Model, func(warning string) {
		m.warn(strings.Replace(warning, "it is treated as missing", "that raises the score", 1))
	}}
}

// DetectorInputs returns the fields that a detector reads. A new label is no missing
// one there: its inputs are all 0, and [dataset.Missing] does not mark them.
func (m Model) DetectorInputs(t *dataset.Table) (set dataset.Set, err error) {
	if t, err = m.windowed(t); err != nil {
		return nil, err
	}
	inputs, err := m.Inputs(t)
	if err != nil {
		return nil, err
	}
	rows, width := inputs.Dims()
	set = dataset.Set{dataset.Input: inputs, dataset.Missing: dataset.Sparse{Cols: width, Start: make([]int, rows+1)}}
	if p := m.Model.Preprocessing; p != nil {
		set[dataset.Missing], err = p.Empty(t)
	}
	if w, _ := m.window(); w != nil && err == nil {
		set[dataset.Missing] = beforeStart{set[dataset.Missing], w.Length, series.Depths(t)}
	}
	return set, err
}

// detect returns the detector's scores, or their parts.
func (m Model) detect(t *dataset.Table, inParts bool) (dataset.Matrix, error) {
	set, err := m.DetectorInputs(t)
	switch {
	case err != nil:
		return dataset.Matrix{}, err
	case !inParts:
		return task.Detect(context.Background(), m.Model.Detector, task.Score, set)
	case !slices.Contains(m.Model.Detector.Outputs(), task.ScoreParts):
		return dataset.Matrix{}, errors.New("the detector has no output score_parts, so the columns have no shares in its score")
	}
	parts, err := task.Detect(context.Background(), m.Model.Detector, task.ScoreParts, set)
	if err == nil && parts.Cols > set.Widths()[dataset.Input] {
		err = errors.New("the detector's score has more parts than there are inputs")
	}
	return parts, err
}
