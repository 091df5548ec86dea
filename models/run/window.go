package run

import (
	"context"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/series"
)

// fitWindows is [Job.fit] that also gives each split's rows their windows, if the spec has one.
func (j *Job) fitWindows(ctx context.Context, start *models.Model) (p *prep.Pipeline, w *series.Window, err error) {
	s, d := j.Spec, j.Spec.Data
	var inherited *series.Window
	if start != nil {
		if inherited, err = series.Of(start.Metadata); err != nil {
			return nil, nil, err
		} else if inherited != nil && inherited.Length != d.Window {
			return nil, nil, s.Errorf("network.from", "%s reads windows of %d rows; set data.window to that", s.Network.From, inherited.Length)
		} else if inherited == nil && d.Window > 0 {
			return nil, nil, s.Errorf("data.window", "%s reads single rows; remove data.window or network.from", s.Network.From)
		}
	}
	if d.Window == 0 {
		p, err = j.fit(ctx, start)
		return p, nil, err
	}
	if block := j.tables.Train.Block; block != nil && block.Height > 0 {
		return nil, nil, s.Errorf("data.window", "a window is for the rows of a table, and these are images; remove data.window")
	}
	if w, err = series.New(j.tables.Train, d.Window, d.Time, d.Group, d.Target); err != nil {
		return nil, nil, err
	}
	if err := j.tables.Change(w.Name); err != nil {
		return nil, nil, err
	}
	if inherited != nil {
		w.Inputs = inherited.Inputs
		if err := j.addWindows(w); err != nil {
			return nil, nil, err
		}
		p, err = j.fit(ctx, start)
		return p, w, err
	}
	if p, err = j.fit(ctx, nil); err != nil {
		return nil, nil, err
	}
	w.Inputs = p.Columns()
	if err := j.addWindows(w); err != nil {
		return nil, nil, err
	}
	if p, err = p.Lagged(w.Length-1, series.Lag); err != nil {
		return nil, nil, s.Errorf("data.window", "%v", err)
	}
	return p, w, nil
}

// addWindows takes each split by itself, so that no window crosses from one into another.
func (j *Job) addWindows(w *series.Window) error {
	const bytesToCopy, bytesToEncode = 24, 4
	needed := 0.0
	return j.tables.Change(func(t *dataset.Table) (*dataset.Table, error) {
		h, err := w.Link(t)
		if err != nil {
			return nil, err
		}
		for _, note := range h.Notes {
			j.runner.note(note)
		}
		cells := float64(t.Len()) * float64(w.Length*len(w.Inputs))
		if needed += bytesToEncode * cells; !h.Shares() {
			needed, j.tables.Added = needed+bytesToCopy*cells, j.tables.Added+bytesToCopy*cells
		}
		if limit := float64(j.runner.budget(j.Spec)); needed > limit {
			return nil, j.Spec.Errorf("data.window", "the windows need over %s of memory, and there are %s; lower data.window, or train on fewer rows with data.rows",
				bytesText(needed), bytesText(limit))
		}
		windows := h.Rows(0, t.Len())
		if full := float64(w.Length - 1); t == j.tables.Train && !containsAtLeast(series.Depths(windows), full, 2) {
			return nil, j.Spec.Errorf("data.window", "no series among the %d training rows is longer than the window of %d; lower data.window", t.Len(), w.Length)
		}
		return windows, nil
	})
}

func containsAtLeast(values []float64, wanted float64, times int) bool {
	for _, value := range values {
		if value == wanted {
			times--
		}
	}
	return times <= 0
}
