package translate

import (
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/run/internal/general"
	"github.com/strata/strata/models/spec"
)

// buildGeneral is [Build] for layers that are no plain stack.
func buildGeneral(s *spec.Spec, data Shape) (m *models.Model, r models.Recipe, err error) {
	n, err := general.New(s, data.Pipeline)
	if err != nil {
		return nil, r, err
	}
	if m, err = n.Model(); err != nil {
		return nil, r, s.Errorf("network", "%v", err)
	}
	for i, lesson := range pretraining(s, data).Lessons {
		for _, p := range m.Params() {
			p.Frozen = p.Frozen || s.Network.Layers[i].Frozen && n.Owns(i, p)
		}
		if lesson.Method == nil {
			continue
		}
		if err := checkRBM(s, i, n.Pretrained(i)); err != nil {
			return nil, r, err
		}
		stage, err := n.Pretraining(i, lesson)
		if err != nil {
			return nil, r, err
		}
		r.Stages = append(r.Stages, stage)
	}
	f := fineTuning(s.Finetune)
	if f == nil && (Predicts(s) || len(r.Stages) == 0) {
		return nil, r, s.Errorf("finetune", "without fine-tuning the network would stay untrained; give it a head and fine-tune it, or pretrain it with `head: none`")
	} else if f == nil {
		return m, r, nil
	}
	stage, err := n.FineTuning(*f)
	r.Stages = append(r.Stages, stage)
	return m, r, err
}
