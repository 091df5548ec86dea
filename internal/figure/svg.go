package figure

import (
	"bytes"
	"fmt"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// svgCanvas is gonum's, but tells the viewer to fit each text to the width it
// was laid out with, so that labels stay apart where only a wider font is installed.
type svgCanvas struct {
	*vgsvg.Canvas
	fits []string // attributes for each text, in the order of drawing
}

func newSVG(width, height vg.Length) *svgCanvas {
	return &svgCanvas{Canvas: vgsvg.New(width, height)}
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.Canvas.FillString(face, at, text)
	attributes := ""
	// The width of a script that our font lacks is a guess, and would distort it.
	if !strings.ContainsFunc(text, func(r rune) bool { return lacks(face, r) }) {
		attributes = fmt.Sprintf(`textLength="%.2f" lengthAdjust="spacingAndGlyphs" xml:space="preserve" `, face.Width(text).Points())
	}
	c.fits = append(c.fits, attributes)
}

// encode lets the text stand inside a page, names fonts with the same widths
// for machines that lack ours, and corrects the type that vgsvg gives its PNGs.
// Users' text cannot match, because its quotes and angle brackets are escaped.
func (c *svgCanvas) encode() ([]byte, error) {
	var out bytes.Buffer
	if _, err := c.WriteTo(&out); err != nil {
		return nil, err
	}
	pieces := strings.SplitAfter(out.String(), "<text ")
	for i, attributes := range c.fits {
		pieces[i] += attributes
	}
	svg := strings.NewReplacer(
		`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`,
		`"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
		`"data:image/jpg;`, `"data:image/png;`,
	).Replace(strings.Join(pieces, ""))
	return []byte(svg[strings.Index(svg, "<svg"):]), nil
}
