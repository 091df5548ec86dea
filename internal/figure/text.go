package figure

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/strata/strata/internal/phrase"
)

// Sizes of type.
const (
	titleSize vg.Length = 9.5
	labelSize vg.Length = 8.5
	tickSize  vg.Length = 7.5
)

var ink = color.NRGBA{0x22, 0x26, 0x2b, 0xff}

func typeOf(size vg.Length) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

// write puts a line of text with its vertical middle at the point.
func write(c vg.Canvas, s string, size vg.Length, align text.XAlignment, at vg.Point, colour color.Color) {
	style := typeOf(size)
	face := style.Handler.Cache().Lookup(style.Font, size)
	c.SetColor(colour)
	c.FillString(face, vg.Point{X: at.X + vg.Length(align)*widthOf(s, size), Y: at.Y - 0.35*size}, s)
}

// widthOf allows a full square for East Asian characters, which our font lacks
// and a browser takes from another.
func widthOf(s string, size vg.Length) vg.Length {
	width := typeOf(size).Width(s)
	for _, r := range s {
		if r >= 0x2e80 {
			width += 0.3 * size
		}
	}
	return width
}

func lacks(face font.Face, r rune) bool {
	glyph, err := face.Face.GlyphIndex(nil, r)
	return err != nil || glyph == 0
}

// fit shortens a name in the middle, since related names differ at either end.
func fit(s string, size, room vg.Length) string {
	s = phrase.OneLine(s)
	runes := []rune(s)
	for keep := min(len(runes)-1, int(4*room/size)); keep > 0 && widthOf(s, size) > room; keep-- {
		s = string(runes[:(keep+1)/2]) + "…" + string(runes[len(runes)-keep/2:])
	}
	return s
}
