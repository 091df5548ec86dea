package run

import (
	"context"

	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models/spec"
)

// Choice is a spec that was chosen from its data.
type Choice struct {
	Spec *spec.Spec
	// Reasons explains it by dotted key, for [spec.Spec.Marshal].
	Reasons map[string]string
}

// Choose completes a spec that has its data block, and perhaps a seed, a head
// and visible units, with a network and a recipe that suit the data. Code is the
// size of the top hidden layer, or 0 to choose that too.
func (r *Runner) Choose(ctx context.Context, given *spec.Spec, code int) (Choice, error) {
	s := given.Clone()
	table, _, err := r.source(ctx, s)
	if err != nil {
		return Choice{}, blame(err)
	}
	profile, err := prep.Describe(table, s.Data.PrepOptions, s.Data.Target...)
	if err != nil {
		return Choice{}, blame(err)
	}
	if s.Network.Visible == "" && profile.Values != prep.Pixels && profile.Values != prep.Binary {
		s.Network.Visible = "gaussian"
	}
	if s.Network.Head == "" && len(profile.Targets) > 0 {
		s.Network.Head = map[prep.Kind]string{prep.Classes: "classifier", prep.Numbers: "regressor"}[profile.Targets[0].Kind]
	}
	if code == 0 {
		code = min(max(profile.Width/2, 1), 30)
	}
	s.Network.Layers = []spec.Layer{{Size: 128}, {Size: code, Units: "linear"}}
	s.Pretrain.Epochs, s.Finetune.Epochs, s.Finetune.Patience = new(10), new(100), new(20)
	return Choice{Spec: s}, nil
}
