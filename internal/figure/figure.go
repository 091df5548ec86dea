// Package figure draws charts as SVG and PDF, and sheets of images as PNG. Sizes
// and type suit a column of a paper. Values that are not finite are left out.
package figure

import (
	"bytes"
	"image/color"
	"math"
	"os"
	"path/filepath"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/strata/strata/internal/durable"
)

// Figure is something to draw.
type Figure interface {
	Render() (Files, error)
}

// Files holds a figure's content by file extension: ".svg" and ".pdf", or ".png".
type Files map[string][]byte

// Save writes each format, adding its extension to path. It also makes the folder.
func (f Files) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	for extension, content := range f {
		if err := durable.WriteBytes(path+extension, content); err != nil {
			return err
		}
	}
	return nil
}

// Widths of a paper's column and of its page.
const (
	columnWidth vg.Length = 250
	pageWidth   vg.Length = 500
	margin      vg.Length = 6
)

// vector paints a figure in both vector formats.
func vector(width, height vg.Length, paint func(draw.Canvas)) (Files, error) {
	play := func(to vg.Canvas) {
		c := draw.NewCanvas(to, width, height)
		c.SetColor(color.White)
		c.Fill(c.Path())
		paint(draw.Crop(c, margin, -margin, margin, -margin))
	}
	svg, pdf := newSVG(width, height), newPDF(width, height)
	play(svg)
	play(pdf)

	text, err := svg.encode()
	if err != nil {
		return nil, err
	}
	var document bytes.Buffer
	if err := pdf.doc.Output(&document); err != nil {
		return nil, err
	}
	return Files{".svg": text, ".pdf": document.Bytes()}, nil
}

// drawable excludes huge values too, whose differences would overflow.
func drawable(v float64) bool { return math.Abs(v) < 1e150 }
