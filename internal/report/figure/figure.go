// Package figure draws charts as SVG and PDF, and sheets of images as PNG. Sizes
// and type suit a column of a paper. Values that are not finite are left out.
package figure

import (
	"bytes"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Figure is something to draw.
type Figure interface {
	Render() (Files, error)
}

// Files holds a figure's content by file extension: ".svg" and ".pdf", or ".png".
type Files map[string][]byte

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
	svg, pdf := vgsvg.New(width, height), newPDF(width, height)
	play(svg)
	play(pdf)

	var text, document bytes.Buffer
	if _, err := svg.WriteTo(&text); err != nil {
		return nil, err
	}
	if err := pdf.doc.Output(&document); err != nil {
		return nil, err
	}
	return Files{".svg": mendSVG(text.Bytes()), ".pdf": document.Bytes()}, nil
}

// mendSVG lets the text stand inside a page, names fonts with the same widths
// for machines that lack ours, and corrects the type that vgsvg gives its PNGs.
// Users' text cannot match, because its quotes are escaped.
func mendSVG(svg []byte) []byte {
	svg = svg[bytes.Index(svg, []byte("<svg")):]
	svg = bytes.ReplaceAll(svg,
		[]byte(`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`),
		[]byte(`"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`))
	return bytes.ReplaceAll(svg, []byte(`"data:image/jpg;`), []byte(`"data:image/png;`))
}

// drawable excludes huge values too, whose differences would overflow.
func drawable(v float64) bool { return math.Abs(v) < 1e150 }
