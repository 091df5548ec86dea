package figure

import (
	"image"
	"image/color"
	imagedraw "image/draw"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/strata/strata/dataset"
)

// ImageMap shows each point as its image, unless that would overlap one already
// shown (Hinton and Salakhutdinov 2006, figures S3 and S4).
type ImageMap struct {
	Scatter
	Shape  Shape
	Images dataset.Rows // a row for each point
}

const (
	mapSide      = 1120 // pixels
	mapImageSide = 28
)

// Render draws the map. Strokes on a blank ground take their class's colour,
// and other images a frame of it.
func (m ImageMap) Render() (Files, error) {
	ch := m.chart(pageWidth, pageWidth)
	keys, keyOf := m.keys(colours)
	if len(m.Labels) > 0 {
		ch.legend = keys
	} else {
		keys[0].fill = ink
	}
	picture := image.NewRGBA(image.Rect(0, 0, mapSide, mapSide))
	imagedraw.Draw(picture, picture.Rect, image.White, image.Point{}, imagedraw.Src)
	points, boxes := m.place(ch.x, ch.y)
	images := dataset.Dense(dataset.Select(m.Images, points))
	black, white := Levels(images.Data)
	strokes := m.Shape.Channels <= 1 && mostlyBlank(images.Data, black, white)
	for k, box := range boxes {
		tile, colour := Tile{images.Row(k), black, white}, keys[keyOf(points[k])].fill
		if strokes {
			m.Shape.paint(picture, box, func(x, y int) color.RGBA { return tint(colour, tile.level(y*m.Shape.Width+x)) })
			continue
		}
		if len(m.Labels) > 0 {
			imagedraw.Draw(picture, box, image.NewUniform(colour), image.Point{}, imagedraw.Src)
			box = box.Inset(2)
		}
		m.Shape.paint(picture, box, func(x, y int) color.RGBA { return tile.colour(m.Shape, x, y) })
	}
	ch.paint = func(c draw.Canvas, _ placer) {
		c.DrawImage(vg.Rectangle{Min: c.Min.Add(vg.Point{X: 0.3, Y: 0.3}), Max: c.Max}, picture)
	}
	return ch.render()
}

// place returns the points that find room, and their boxes in pixels.
func (m ImageMap) place(x, y axis) (points []int, boxes []image.Rectangle) {
	left, right := x.span()
	bottom, top := y.span()
	size := m.Shape.scaled(mapImageSide)
	for i := range m.X {
		if !drawable(m.X[i]) || !drawable(m.Y[i]) {
			continue
		}
		centre := image.Pt(int(mapSide*(m.X[i]-left)/(right-left)), int(mapSide*(top-m.Y[i])/(top-bottom)))
		box := image.Rectangle{Max: size}.Add(centre.Sub(size.Div(2)))
		if !slices.ContainsFunc(boxes, box.Overlaps) {
			points, boxes = append(points, i), append(boxes, box)
		}
	}
	return points, boxes
}

func mostlyBlank(values []float32, black, white float32) bool {
	blank := 0
	for _, v := range values {
		if v <= black+0.05*(white-black) {
			blank++
		}
	}
	return 2*blank > len(values)
}
