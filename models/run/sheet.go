package run

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/strata/strata/internal/durable"
	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/run/internal/samples"
	"github.com/strata/strata/models/tabular"
	"github.com/strata/strata/rbmgraph"
)

const mostOnSheet = 10_000

// WriteSheet draws n images from an RBM, a deep belief net or a variational autoencoder into a PNG file.
func WriteSheet(ctx context.Context, path string, m *models.Model, n int, sampler rbmgraph.Gibbs) error {
	sheet := figure.Sheet{Columns: int(math.Ceil(math.Sqrt(float64(n))))}
	if p := m.Preprocessing; p != nil {
		sheet.Shape.Height, sheet.Shape.Width, sheet.Shape.Channels = p.ImageShape()
	}
	switch {
	case sheet.Shape.Size() == 0:
		return inputError(errors.New("the model's rows are not images; write them to a .csv, .tsv or .npy file"))
	case n > mostOnSheet:
		return inputError(fmt.Errorf("a sheet holds at most %d images; draw fewer, or write them to a .npy file", mostOnSheet))
	}
	t, err := tabular.Model{Model: m}.Sample(ctx, n, sampler)
	if err != nil {
		return inputError(err)
	}
	images := samples.Pixels(t)
	black, white := figure.Levels(images.Data)
	for i := range n {
		sheet.Tiles = append(sheet.Tiles, figure.Tile{Values: images.Row(i), Black: black, White: white})
	}
	rendered, err := sheet.Render()
	if err != nil {
		return err
	}
	return durable.WriteBytes(path, rendered[".png"])
}
