package prep

import (
	"errors"
	"slices"
)

// Lagged returns a pipeline that also reads its columns' earlier values, from columns
// that name gives, and prepares them alike. The earliest row's inputs come first.
func (p *Pipeline) Lagged(lags int, name func(column string, lag int) string) (*Pipeline, error) {
	if p.plan.Block != nil || p.places != nil || slices.ContainsFunc(p.plan.Inputs, func(in input) bool { return in.Kind == kindText }) {
		return nil, errors.New("a window holds only numbers and labels, in their order; leave text out with data.ignore, and remove data.permute")
	}
	lagged := p.plan
	lagged.Inputs = slices.Repeat(p.plan.Inputs, lags+1)
	for j := range lags * len(p.plan.Inputs) {
		lagged.Inputs[j].Name = name(lagged.Inputs[j].Name, lags-j/len(p.plan.Inputs))
	}
	return newPipeline(lagged), lagged.check()
}
