package samples

import (
	"context"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/report"
	"github.com/strata/strata/rbmgraph"
)

func (g *gatherer) images() error {
	if g.Image.Height == 0 {
		return nil
	}
	if weights := firstWeights(g.model.Model, g.pipeline.Width()); weights != nil {
		g.Filters = dataset.NewMatrix(weights.Cols, weights.Rows)
		for input, feature := range g.pipeline.Features() {
			for unit, w := range weights.Row(input) {
				g.Filters.Row(unit)[feature.Position] = w
			}
		}
	}
	if !g.does.Reconstructs {
		return nil
	}
	shown := g.spaced(shownImages)
	originals := dataset.Dense(shown[dataset.Input])
	reconstructions, err := g.model.Model.Apply(task.Reconstruction, shown)
	if err != nil {
		return err
	}
	if g.Originals, err = g.pixels(originals); err != nil {
		return err
	}
	g.Reconstructions, err = g.pixels(reconstructions)
	return err
}

// firstWeights returns the parameter that the model uses first, if it has a row for each input.
func firstWeights(m *models.Model, inputs int) *dataset.Matrix {
	if params := m.Params(); len(params) > 0 && params[0].Value.Rows == inputs {
		return &params[0].Value
	}
	return nil
}

func (g *gatherer) pixels(inputs dataset.Matrix) (dataset.Matrix, error) {
	restored, err := g.pipeline.Restore(inputs)
	if err != nil || restored.Block == nil {
		return inputs, err
	}
	return dataset.Dense(restored.Block.Values), nil
}

// generated draws the report's samples, where the model has any.
func (g *gatherer) generated(ctx context.Context) error {
	m := g.model.Model
	if g.Image.Height == 0 || m.CheckGenerative() != nil {
		return nil
	}
	drawn, err := m.Sample(ctx, 2*shownImages, rbmgraph.Gibbs{Means: true, Seed: 1})
	if err == nil {
		g.Generated, err = g.pixels(drawn)
	}
	return err
}

// setUpright turns a report's images where the file stores them sideways.
func setUpright(s *report.Samples, t *dataset.Table) {
	if t.Block == nil || !t.Block.Sideways || s.Image.Height == 0 {
		return
	}
	for _, images := range []*dataset.Matrix{&s.Filters, &s.Originals, &s.Reconstructions, &s.Generated} {
		*images = dataset.Dense(transposedImages{*images, s.Image.Height})
	}
	if s.Codes.Images != nil {
		s.Codes.Images = transposedImages{s.Codes.Images, s.Image.Height}
	}
}

type transposedImages struct {
	dataset.Rows
	side int
}

func (t transposedImages) ReadRow(i int, dst []float32) {
	t.Rows.ReadRow(i, dst)
	for y := range t.side {
		for x := range y {
			dst[y*t.side+x], dst[x*t.side+y] = dst[x*t.side+y], dst[y*t.side+x]
		}
	}
}
