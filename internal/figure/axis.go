package figure

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// axis is the span of the values along one direction, and how to mark it.
type axis struct {
	label     string
	low, high float64
	seen      bool
	log       bool
	whole     bool // marks only at whole numbers
}

func (a *axis) include(values ...float64) {
	for _, v := range values {
		switch {
		case !drawable(v):
		case !a.seen:
			a.low, a.high, a.seen = v, v, true
		default:
			a.low, a.high = min(a.low, v), max(a.high, v)
		}
	}
}

// span leaves some room around the values, and is never empty.
func (a axis) span() (low, high float64) {
	if a.log {
		room := max(math.Pow(a.high/a.low, 0.03), 1.01)
		return a.low / room, a.high * room
	}
	room := 0.03 * (a.high - a.low)
	if size := math.Abs(a.low); room <= 1e-9*size || room < 1e-150 {
		if room = 0.1 * size; a.whole || room < 1e-150 {
			room = 0.9
		}
	}
	return a.low - room, a.high + room
}

// position is where a value lies along the axis. gonum's own logarithmic scale
// takes the label to stand near the end, and shrinks the chart to make room.
func (a axis) position(v float64) float64 {
	if a.log {
		return math.Log10(v)
	}
	return v
}

func (a axis) apply(to *plot.Axis) {
	low, high := a.span()
	ticks := linearTicks(low, high, a.whole)
	if a.log && high > 5*low {
		ticks = logTicks(low, high)
	}
	for i := range ticks {
		ticks[i].Value = a.position(ticks[i].Value)
	}
	to.Min, to.Max = a.position(low), a.position(high)
	grey := color.Gray{0x80}
	to.Tick.Marker = plot.ConstantTicks(ticks)
	to.Label.Text, to.Label.Padding, to.Padding = a.label, 3, 0
	to.Label.TextStyle.Font, to.Label.TextStyle.Color = typeOf(labelSize).Font, ink
	to.Tick.Label.Font, to.Tick.Label.Color = typeOf(tickSize).Font, ink
	to.Tick.Length, to.Tick.Color, to.Color = 3, grey, grey
}

// linearTicks marks multiples of 1, 2 or 5 times a power of ten, and fewer of
// them where their labels are long.
func linearTicks(low, high float64, whole bool) []plot.Tick {
	for most := 8.0; ; most-- {
		step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
		for _, factor := range []float64{2, 2.5, 2} {
			if (high-low)/step > most {
				step *= factor
			}
		}
		if whole {
			step = max(step, 1)
		}
		var ticks []plot.Tick
		letters := 0
		for i := math.Ceil(low / step); i*step <= high; i++ {
			label := tickLabel(i * step)
			ticks = append(ticks, plot.Tick{Value: i * step, Label: label})
			letters = max(letters, len(label))
		}
		if (letters+1)*len(ticks) <= 40 || most <= 3 {
			return ticks
		}
	}
}

func logTicks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high) - math.Log10(low)
	factors := []float64{1}
	if decades <= 2.2 {
		factors = []float64{1, 2, 5}
	}
	for e := int(math.Floor(math.Log10(low))); math.Pow10(e) <= high; e += int(decades/6) + 1 {
		for _, factor := range factors {
			if v := factor * math.Pow10(e); low <= v && v <= high {
				ticks = append(ticks, plot.Tick{Value: v, Label: tickLabel(v)})
			}
		}
	}
	return ticks
}

func tickLabel(v float64) string {
	if v == 0 {
		return "0"
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 12, 64), 64) // drops 0.1+0.2's last digit
	if size := math.Abs(v); size >= 1e-4 && size < 1e7 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
