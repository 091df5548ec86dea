package choose

import (
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/run/internal/ensemble"
	"github.com/strata/strata/models/spec"
)

// continues reports whether the model of network.from already predicts these targets.
func (c *chooser) continues() bool {
	if c.start == nil || c.start.Preprocessing == nil || c.start.Preprocessing.TargetWidth() == 0 || !c.predicts() || c.code > 0 {
		return false
	}
	var names []string
	for _, t := range c.data.Targets {
		names = append(names, t.Name)
	}
	return slices.Equal(names, c.start.Preprocessing.TargetNames())
}

// chooseCare keeps new rows from spoiling the model of network.from.
func (c *chooser) chooseCare() {
	const fewestRows, share = 8, 0.25
	d, f := &c.Spec.Data, &c.Spec.Finetune
	if !c.continues() {
		return
	}
	if c.Spec.Network.IsEnsemble() == ensemble.Is(c.start) { // or else the head is new
		f.Rate = rounded(f.Rate / 10)
		c.because("finetune.rate", "low, so as not to undo what the model has learned")
	}
	if !c.Spec.Network.IsEnsemble() {
		if d.Validation.None || d.Validation == (spec.Validation{}) && c.labelled() < fewestRows {
			return
		} else if d.Validation == (spec.Validation{}) {
			d.Validation.Fraction = share
			delete(c.Reasons, "data")
			c.because("data.validation", "these rows tell whether the new weights are better than the old")
			c.choosePatience()
		}
	}
	f.KeepBetter = true
	c.because("finetune.keep_better", "the old weights stay if they do better on held-out rows")
}

// chooseUnlabelled lets the rows without a target pretrain, where they are a good part of all.
func (c *chooser) chooseUnlabelled(table *dataset.Table) {
	const least = 0.25
	for _, t := range c.data.Targets {
		c.unlabelled = max(c.unlabelled, float64(t.Missing)/float64(table.Len()))
	}
	if d := &c.Spec.Data; d.Unlabelled == "" && c.predicts() && c.start == nil && len(c.Spec.Network.Layers) == 0 && c.unlabelled >= least {
		d.Unlabelled = "pretrain"
		c.because("data.unlabelled", "%.0f%% of the rows have no target, but still show what the inputs are like", 100*c.unlabelled)
	}
}
