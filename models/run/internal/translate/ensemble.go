package translate

import (
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/run/internal/ensemble"
	"github.com/strata/strata/models/spec"
)

// buildEnsemble is [Build] for a spec with network.folds.
func buildEnsemble(s *spec.Spec, data Shape) (m *models.Model, r models.Recipe, err error) {
	e, err := ensemble.New(s, data.Pipeline, data.Rows, data.Start)
	if err != nil {
		return nil, r, err
	}
	if m, err = e.Model(); err != nil {
		return nil, r, s.Errorf("network", "%v", err)
	}
	r.Stages = e.Stages(schedule(s.Finetune.Method, s.Finetune.Schedule))
	return m, r, nil
}
