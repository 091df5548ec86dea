package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/strata/strata/internal/phrase"
)

// colourOf starts with Okabe and Ito's colours, which the colour-blind can tell apart.
func colourOf(i int) color.NRGBA {
	rgb := [colours]uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x222222, 0x7b3fbf, 0x8c564b, 0x9aad1a}[i%colours]
	return color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
}

const colours = 10

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// addMark adds a dot, a triangle or a square of about one area to the path.
func addMark(path *vg.Path, shape int, at vg.Point, radius vg.Length) {
	if shape == 0 {
		path.Move(vg.Point{X: at.X + radius, Y: at.Y})
		path.Arc(at, radius, 0, 2*math.Pi)
		return
	}
	corners := shape + 2
	radius *= 1 + 1.8/vg.Length(corners)
	for k := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(corners))
		corner := vg.Point{X: at.X + radius*vg.Length(sin), Y: at.Y + radius*vg.Length(cos)}
		if k == 0 {
			path.Move(corner)
		} else {
			path.Line(corner)
		}
	}
	path.Close()
}

// key is one entry of a legend: a line, or else a mark.
type key struct {
	name  string
	line  draw.LineStyle
	fill  color.NRGBA
	shape int
}

// legend sets its keys in equal columns, in as few rows as fit.
type legend []key

const (
	keyHeight vg.Length = 11
	keySample vg.Length = 18
	keyGap    vg.Length = 6
)

func (l legend) columns(room vg.Length) (count int, width vg.Length) {
	for _, k := range l {
		width = max(width, keySample+widthOf(phrase.OneLine(k.name), tickSize)+keyGap)
	}
	width = min(width, room, 240)
	most := int(room / width)
	rows := (len(l) + most - 1) / most
	return (len(l) + rows - 1) / rows, width
}

func (l legend) height(room vg.Length) vg.Length {
	if len(l) == 0 {
		return 0
	}
	count, _ := l.columns(room)
	return keyHeight*vg.Length((len(l)+count-1)/count) + 5
}

func (l legend) draw(c draw.Canvas) {
	if len(l) == 0 {
		return
	}
	room := c.Size().X
	count, width := l.columns(room)
	left, top := c.Center().X-width*vg.Length(count)/2, c.Min.Y+l.height(room)-5-keyHeight/2
	for i, k := range l {
		at := vg.Point{X: left + width*vg.Length(i%count), Y: top - keyHeight*vg.Length(i/count)}
		if k.line.Width > 0 {
			c.StrokeLine2(k.line, at.X, at.Y, at.X+keySample-4, at.Y)
		} else {
			var mark vg.Path
			addMark(&mark, k.shape, vg.Point{X: at.X + keySample - 7, Y: at.Y}, 2.6)
			c.SetColor(k.fill)
			c.Fill(mark)
		}
		at.X += keySample
		write(c, fit(k.name, tickSize, width-keySample-keyGap+0.01), tickSize, text.XLeft, at, ink)
	}
}
