package exhibit

import (
	"context"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/report"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/rbmgraph"
)

func (e *exhibit) images() error {
	if e.Image.Height == 0 {
		return nil
	}
	if weights := firstWeights(e.model.Model, e.pipeline.Width()); weights != nil {
		e.Filters = dataset.NewMatrix(weights.Cols, weights.Rows)
		for input, feature := range e.pipeline.Features() {
			for unit, w := range weights.Row(input) {
				e.Filters.Row(unit)[feature.Position] = w
			}
		}
	}
	if !e.does.Reconstructs {
		return nil
	}
	shown := e.spaced(shownImages)
	originals := dataset.Dense(shown[dataset.Input])
	reconstructions, err := e.model.Model.Apply(task.Reconstruction, shown)
	if err != nil {
		return err
	}
	if e.Originals, err = e.pixels(originals); err != nil {
		return err
	}
	e.Reconstructions, err = e.pixels(reconstructions)
	return err
}

// firstWeights returns the parameter that the model uses first, if it has a row for each input.
func firstWeights(m *models.Model, inputs int) *dataset.Matrix {
	if params := m.Params(); len(params) > 0 && params[0].Value.Rows == inputs {
		return &params[0].Value
	}
	return nil
}

func (e *exhibit) pixels(inputs dataset.Matrix) (dataset.Matrix, error) {
	restored, err := e.pipeline.Restore(inputs)
	if err != nil || restored.Block == nil {
		return inputs, err
	}
	return dataset.Dense(restored.Block.Values), nil
}

// generated draws the report's samples, where the model has any.
func (e *exhibit) generated(ctx context.Context) error {
	m := e.model.Model
	if e.Image.Height == 0 || m.CheckGenerative() != nil {
		return nil
	}
	drawn, err := m.Sample(ctx, 2*shownImages, rbmgraph.Gibbs{Means: true, Seed: 1})
	if err == nil {
		e.Generated, err = e.pixels(drawn)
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
