package figure

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// chart is a title, two axes, and a legend under them where it hides no data.
type chart struct {
	title         string
	x, y          axis
	width, height vg.Length // the legend adds to the height
	legend        legend
	paint         func(c draw.Canvas, at placer)
}

// placer turns values into a point of the canvas.
type placer func(x, y float64) vg.Point

// Plot lets gonum draw the chart's data.
func (ch chart) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	ch.paint(c, func(u, v float64) vg.Point { return vg.Point{X: x(ch.x.position(u)), Y: y(ch.y.position(v))} })
}

func (ch chart) plot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	ch.x.apply(&p.X)
	ch.y.apply(&p.Y)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xec}, color.Gray{0xec}
	grid.Vertical.Width, grid.Horizontal.Width = 0.5, 0.5
	p.Add(grid, ch)
	return p
}

func (ch chart) render() (Files, error) {
	room := ch.width - 2*margin
	if !ch.x.seen || !ch.y.seen {
		return vector(ch.width, ch.height, func(c draw.Canvas) {
			middle := c.Center()
			write(c, fit(ch.title, titleSize, room), titleSize, text.XCenter, vg.Point{X: middle.X, Y: c.Max.Y - 5}, ink)
			write(c, "No finite values", labelSize, text.XCenter, middle, ink)
			write(c, fit(ch.y.label, labelSize, room), labelSize, text.XCenter, middle.Add(vg.Point{Y: 14}), ink)
		})
	}
	ch.x.label = fit(ch.x.label, labelSize, room-50)
	ch.y.label = fit(ch.y.label, labelSize, ch.height-55)

	p, below := ch.plot(), ch.legend.height(room)
	return vector(ch.width, ch.height+below, func(c draw.Canvas) {
		var above vg.Length
		if ch.title != "" {
			above = 16
			write(c, fit(ch.title, titleSize, room), titleSize, text.XCenter, vg.Point{X: c.Center().X, Y: c.Max.Y - 5}, ink)
		}
		p.Draw(draw.Crop(c, 0, 0, below, -above))
		ch.legend.draw(c)
	})
}
