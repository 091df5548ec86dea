package prep

import (
	"slices"

	"github.com/strata/strata/dataset"
)

// mostIDs is where float32 stops telling whole numbers apart.
const mostIDs = 1 << 24

// IDs returns the ids that the training rows have in a feature's column, or nil where it holds none.
func (p *Pipeline) IDs(f Feature) []string {
	if f.Column < 0 || f.Column >= len(p.plan.Inputs) || p.plan.Inputs[f.Column].Kind != kindID {
		return nil
	}
	return slices.Clone(p.plan.Inputs[f.Column].Categories.Labels)
}

// measureIDs keeps every id, however rare and however it is spelled.
func (s *survey) measureIDs(c *surveyed) error {
	t, _ := c.total.tally(s.rules.labels(c.cells))
	if n := len(t.labels); n == 0 || n > mostIDs {
		return errorIn(s.table, "column %q has %d ids; expected from 1 to %d", c.Name, n, mostIDs)
	}
	c.categories = &categories{Labels: t.labels, Values: t.values}
	return nil
}

// encodeIDs gives each id its index, and −1 to a missing or unseen one.
func encodeIDs(known *categories, c cells, w *warnings, into dataset.Matrix, j int) {
	strangers := false
	for i := range c.len() {
		code := known.code(c, i)
		into.Row(i)[j], strangers = float32(max(code, -1)), strangers || code == unseen
	}
	if strangers {
		w.add("column %q holds ids that the training rows did not; they get the fallback", c.Name)
	}
}
