package samples

import (
	"context"

	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models/run/internal/feed"
	"github.com/strata/strata/models/run/internal/tables"
)

// probabilities keeps a classifier's answers for the rows that are shown.
func (g *gatherer) probabilities() error {
	const mostClasses = 200
	if g.does.Predicts != prep.Classes || g.pipeline.TargetWidth() > mostClasses {
		return nil
	}
	labelled, _, err := g.pipeline.Labelled(g.table)
	if err != nil || len(labelled) == 0 {
		return err
	}
	fields, t, err := g.encode(g.table.Select(labelled))
	if err != nil {
		return err
	}
	targets, err := g.pipeline.Targets(t)
	if err == nil {
		g.Probabilities.Actual = feed.Classes(targets)
		g.Probabilities.Values, err = g.predict(fields)
	}
	return err
}

// importance takes the fewer rows the more columns there are, and leaves images and documents out.
func (g *gatherer) importance(ctx context.Context) error {
	const mostColumns, cells = 300, 10_000
	columns := len(g.pipeline.Columns())
	if g.does.Predicts == prep.NoTarget || columns < 2 || columns > mostColumns || g.Image.Size() > 0 || g.table.Len() < 2 {
		return nil
	}
	t, err := g.model.Importance(ctx, tables.Sample(g.table, min(max(cells/columns, 200), 2000)))
	if err == nil {
		g.Importance.Columns, g.Importance.Rises = t.Columns[0].Text, t.Columns[1].Numbers
	}
	return err
}
