package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas stands in for gonum's, which garbles all text beyond ASCII, embeds
// a whole font for each size, and stamps the file with the time.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height float64
	pens   []pen // the last is in use
	images int
}

type pen struct {
	color  color.NRGBA
	width  vg.Length
	dashes []vg.Length
}

func newPDF(width, height vg.Length) *pdfCanvas {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	// fpdf writes into the font's bytes while it cuts them down.
	doc.AddUTF8FontFromBytes("sans", "", bytes.Clone(liberationsansregular.TTF))
	doc.AddPage()
	return &pdfCanvas{doc: doc, height: height.Points(), pens: []pen{{color: color.NRGBA{A: 255}, width: 1}}}
}

func (c *pdfCanvas) pen() *pen { return &c.pens[len(c.pens)-1] }

func (c *pdfCanvas) SetLineWidth(w vg.Length)               { c.pen().width = w }
func (c *pdfCanvas) SetLineDash(d []vg.Length, _ vg.Length) { c.pen().dashes = d }
func (c *pdfCanvas) SetColor(ink color.Color) {
	c.pen().color, _ = color.NRGBAModel.Convert(ink).(color.NRGBA)
}

func (c *pdfCanvas) Push() {
	c.pens = append(c.pens, *c.pen())
	c.doc.TransformBegin()
}

func (c *pdfCanvas) Pop() {
	c.pens = c.pens[:len(c.pens)-1]
	c.doc.TransformEnd()
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) Translate(p vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: p.X.Points(), F: p.Y.Points()})
}

func (c *pdfCanvas) Scale(x, y float64) { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }

func (c *pdfCanvas) Stroke(path vg.Path) {
	if c.pen().width <= 0 {
		return
	}
	var dashes []float64
	for _, d := range c.pen().dashes {
		dashes = append(dashes, d.Points())
	}
	c.doc.SetDashPattern(dashes, 0)
	c.doc.SetLineWidth(c.pen().width.Points())
	c.paint(path, "S")
}

func (c *pdfCanvas) Fill(path vg.Path) { c.paint(path, "f") }

// paint knows the paths that this package makes: straight lines and whole circles.
func (c *pdfCanvas) paint(path vg.Path, how string) {
	c.dip()
	for _, part := range path {
		x, y := part.Pos.X.Points(), c.height-part.Pos.Y.Points()
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.LineComp:
			c.doc.LineTo(x, y)
		case vg.ArcComp:
			r := part.Radius.Points()
			k := 4 * r / 3 // two cubics are round enough for a dot
			c.doc.CurveBezierCubicTo(x+r, y+k, x-r, y+k, x-r, y)
			c.doc.CurveBezierCubicTo(x-r, y-k, x+r, y-k, x+r, y)
		case vg.CloseComp:
			c.doc.ClosePath()
		}
	}
	if len(path) > 0 {
		c.doc.DrawPath(how)
	}
}

func (c *pdfCanvas) dip() {
	ink := c.pen().color
	r, g, b := int(ink.R), int(ink.G), int(ink.B)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(ink.A)/255, "Normal")
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.dip()
	c.doc.SetFont("sans", "", face.Font.Size.Points())
	c.doc.Text(at.X.Points(), c.height-at.Y.Points(), strings.Map(func(r rune) rune {
		if lacks(face, r) {
			return '?'
		}
		return r
	}, text))
}

func (c *pdfCanvas) DrawImage(box vg.Rectangle, picture image.Image) {
	encoded, err := encodePNG(picture)
	if err != nil {
		c.doc.SetError(err)
		return
	}
	c.images++
	name, options := strconv.Itoa(c.images), fpdf.ImageOptions{ImageType: "png"}
	c.doc.RegisterImageOptionsReader(name, options, bytes.NewReader(encoded))
	c.doc.SetAlpha(1, "Normal")
	c.doc.ImageOptions(name, box.Min.X.Points(), c.height-box.Max.Y.Points(),
		box.Size().X.Points(), box.Size().Y.Points(), false, options, 0, "")
}

func encodePNG(picture image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
	return out.Bytes(), err
}
