package figure

import (
	"math"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Timeline is panels of curves, one under another, over one axis of time.
type Timeline struct {
	XLabel string
	Dates  bool // X is in seconds since 1970
	// Of each panel, only YLabel, LinearY and Series count. The last one's names make the legend.
	Panels []Lines
}

// Render draws the panels.
func (t Timeline) Render() (Files, error) {
	const panelHeight, axisHeight = 78, 34
	x, plots := axis{label: t.XLabel}, make([][]*plot.Plot, len(t.Panels))
	for _, panel := range t.Panels {
		for _, s := range panel.Series {
			x.include(s.X...)
		}
	}
	var keys legend
	for i, panel := range t.Panels {
		ch := chart{x: x, y: axis{label: fit(panel.YLabel, labelSize, panelHeight-10)}}
		keys = nil
		for k, s := range panel.Series {
			if ch.y.include(s.Y...); s.Name != "" {
				keys = append(keys, key{name: s.Name, line: s.thinPen(k)})
			}
		}
		ch.y.log = !panel.LinearY && ch.y.low > 1e-150 && ch.y.high > 30*ch.y.low
		ch.paint = func(c draw.Canvas, at placer) {
			for k, s := range panel.Series {
				s.stroke(c, at, s.thinPen(k))
			}
		}
		p := ch.plot()
		ticks := p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max)
		if t.Dates {
			ticks = dateTicks(x.span())
		}
		if p.X.Tick.Marker = plot.ConstantTicks(ticks); i < len(t.Panels)-1 {
			for k := range ticks {
				ticks[k].Label = " " // one without a label would get no line of the grid
			}
			p.X.Label.Text, p.X.Tick.Label.Font.Size = "", 1
		}
		plots[i] = []*plot.Plot{p}
	}
	below := keys.height(pageWidth - 2*margin)
	return vector(pageWidth, vg.Length(len(plots))*panelHeight+axisHeight+below, func(c draw.Canvas) {
		for i, row := range plot.Align(plots, draw.Tiles{Rows: len(plots), Cols: 1, PadY: 4}, draw.Crop(c, 0, 0, below, 0)) {
			plots[i][0].Draw(row[0])
		}
		keys.draw(c)
	})
}

// thinPen has dashes only for a level, since they would blur a dense curve.
func (s Series) thinPen(position int) draw.LineStyle {
	if len(s.X) <= 2 {
		return draw.LineStyle{Color: ink, Width: 0.8, Dashes: []vg.Length{4, 2}}
	}
	return draw.LineStyle{Color: colourOf(s.style(position)), Width: 0.6}
}

func (s Series) stroke(c draw.Canvas, at placer, pen draw.LineStyle) {
	for k := 0; k < len(s.X); k++ {
		var curve []vg.Point
		for ; k < len(s.X) && drawable(s.X[k]) && drawable(s.Y[k]); k++ {
			curve = append(curve, at(s.X[k], s.Y[k]))
		}
		if len(curve) > 1 {
			c.StrokeLines(pen, curve)
		}
	}
}

// dateTicks marks at most six round times, in UTC.
func dateTicks(low, high float64) (ticks []plot.Tick) {
	const most, minute, hour, day, month = 6, 60, 3600, 86400, 2629746
	mark := func(at time.Time, layout string) {
		if x := float64(at.Unix()); low <= x && x <= high {
			ticks = append(ticks, plot.Tick{Value: x, Label: at.Format(layout)})
		}
	}
	for _, step := range []float64{1, 5, 15, minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day} {
		if (high-low)/step > most {
			continue
		}
		layout := map[bool]string{true: time.DateOnly, false: "Jan 2 15:04"}[step >= day]
		if step < minute {
			layout = time.TimeOnly
		}
		for x := math.Ceil(low/step) * step; x <= high; x += step {
			mark(time.Unix(int64(x), 0).UTC(), layout)
		}
		return ticks
	}
	months := int(math.Ceil((high - low) / month / most))
	if months > 6 {
		months = (months + 11) / 12 * 12
	}
	for at := time.Date(time.Unix(int64(low), 0).UTC().Year(), 1, 1, 0, 0, 0, 0, time.UTC); float64(at.Unix()) <= high; at = at.AddDate(0, months, 0) {
		mark(at, "2006-01")
	}
	return ticks
}
