package tabular

import (
	"context"
	"fmt"
	"maps"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models"
	"github.com/strata/strata/rbmgraph"
)

// Likelihood measures an RBM or a deep belief net on a table that comes in parts.
// Its densities are those of the scaled inputs.
type Likelihood struct {
	model    Model
	measured *models.Likelihood
	rows     int
}

// NewLikelihood starts a measurement, or says why the model has no likelihood.
func (m Model) NewLikelihood() (*Likelihood, error) {
	measured, err := m.Model.NewLikelihood()
	if err != nil {
		return nil, err
	}
	return &Likelihood{model: m, measured: measured}, nil
}

// Add measures more rows. Those with an empty cell are left out, with a warning.
func (l *Likelihood) Add(ctx context.Context, t *dataset.Table) error {
	for run := range runs(t) {
		set, err := l.model.reconstructionSet(run)
		if err != nil {
			return err
		}
		complete := completeRows(set)
		rows, _ := complete.Dims()
		if l.rows += rows; rows < run.Len() {
			l.model.warn(fmt.Sprintf("%s: rows with an empty cell are left out of the likelihood", t.Origin))
		}
		if err := l.measured.Add(ctx, complete); err != nil {
			return err
		}
	}
	return nil
}

// Report adds the figures of [models.Likelihood.Metrics] to a model's metrics,
// unless every row was left out.
func (l *Likelihood) Report(ctx context.Context, ais rbmgraph.AIS, into *Metrics) error {
	if l.rows == 0 {
		return nil
	}
	figures, err := l.measured.Metrics(ctx, ais)
	if into.Overall == nil {
		into.Overall = map[string]float64{}
	}
	maps.Copy(into.Overall, figures)
	return err
}
