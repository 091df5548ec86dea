package prep

import (
	"slices"

	"github.com/strata/strata/dataset"
)

// Retarget returns a pipeline with the same inputs, and targets that are fitted
// on other training rows, as a new head on trained layers needs. Targets that
// the pipeline already has stay as they are, unless the rows bring a new class.
// The notes are as those of [Fit].
func (p *Pipeline) Retarget(training *dataset.Table, targets []string, kind TargetKind) (*Pipeline, []string, error) {
	if p.width == 0 {
		return nil, nil, errNotFitted
	}
	targets, err := targetsOf(training, targets, kind)
	if err != nil {
		return nil, nil, err
	}
	f := fitter{survey: &survey{table: training, rules: Version}, plan: p.plan}
	f.plan.Version, f.plan.Targets = Version, nil
	for _, name := range targets {
		at, err := locate(training, name)
		if err != nil {
			return nil, nil, err
		}
		f.targets = append(f.targets, at)
	}
	if err := f.fitTargets(kind); err != nil {
		return nil, nil, err
	}
	if len(targets) == 0 {
		for _, old := range p.plan.Targets {
			f.plan.Targets = append(f.plan.Targets, target{Name: old.Name, Marked: old.Marked})
		}
	} else if training.NoHeader && training.Block == nil && p.plan.Block == nil {
		f.insertTargets(p.layouts[1])
	}
	fitted := newPipeline(f.plan)
	for _, name := range fitted.TargetNames() {
		if slices.Contains(p.Columns(), name) {
			return nil, nil, errorIn(training, "the target %q is one of the inputs of the model to start from", name)
		}
	}
	if kind != NoTarget && kind == p.TargetKind() && slices.Equal(fitted.TargetNames(), p.TargetNames()) {
		if _, unseen, err := p.Labelled(training); err == nil && len(unseen) == 0 {
			return p, nil, nil
		}
	}
	return fitted, f.remarks.lines(), nil
}

// insertTargets lays out a file without names that has the old columns and the
// new targets. A target whose number is an old column's name gets another.
func (f *fitter) insertTargets(old []string) {
	if len(f.table.Columns) != len(old)+len(f.targets) {
		return
	}
	f.plan.Layout = make([]string, len(f.table.Columns))
	rest := old
	for at := range f.plan.Layout {
		i := slices.Index(f.targets, at)
		if i < 0 {
			f.plan.Layout[at], rest = rest[0], rest[1:]
			continue
		}
		t := &f.plan.Targets[i]
		if slices.Contains(old, t.Name) {
			t.Name = "target " + t.Name
		}
		f.plan.Layout[at] = t.Name
	}
}
