package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Scatter is a chart of points, which are best given in random order.
type Scatter struct {
	Title, XLabel, YLabel string
	X, Y                  []float64
	Labels                []int // optional: each point's index in Classes, or -1
	Classes               []string
	// Diagonal gives both axes one span and draws the line y = x.
	Diagonal bool
}

// Render draws the chart.
func (s Scatter) Render() (Files, error) {
	ch := s.chart(300, 300)
	keys, keyOf := s.keys(3 * colours)
	if len(s.Labels) > 0 {
		ch.legend = keys
	}
	if s.Diagonal {
		ch.width, ch.height = columnWidth, columnWidth
		ch.x.include(s.Y...)
		ch.y.include(s.X...)
	}
	radius, opacity := vg.Length(2), 0.75
	if len(s.X) > 1000 {
		radius = 1.1
	}
	ch.paint = func(c draw.Canvas, at placer) {
		if s.Diagonal {
			pen := draw.LineStyle{Color: ink, Width: 0.6, Dashes: []vg.Length{3, 2}}
			c.StrokeLines(pen, []vg.Point{at(ch.x.low, ch.x.low), at(ch.x.high, ch.x.high)})
		}
		// Classes take turns, so that none buries the others.
		const turns = 20
		for turn := range turns {
			marks := make([]vg.Path, len(keys))
			for i := turn; i < len(s.X); i += turns {
				if k := keyOf(i); drawable(s.X[i]) && drawable(s.Y[i]) {
					addMark(&marks[k], keys[k].shape, at(s.X[i], s.Y[i]), radius)
				}
			}
			for k, path := range slices.Backward(marks) {
				if len(path) > 0 {
					c.SetColor(faded(keys[k].fill, opacity))
					c.Fill(path)
				}
			}
		}
	}
	return ch.render()
}

func (s Scatter) chart(width, height vg.Length) chart {
	ch := chart{title: s.Title, x: axis{label: s.XLabel}, y: axis{label: s.YLabel}, width: width, height: height}
	ch.x.include(s.X...)
	ch.y.include(s.Y...)
	return ch
}

// keys gives the most frequent classes a key each and the rest a grey one
// together. keyOf finds a point's key.
func (s Scatter) keys(most int) (keys legend, keyOf func(point int) int) {
	if len(s.Labels) == 0 {
		return legend{{fill: colourOf(0)}}, func(int) int { return 0 }
	}
	counts, unlabelled := make([]int, len(s.Classes)), false
	for _, label := range s.Labels {
		if label < 0 {
			unlabelled = true
		} else {
			counts[label]++
		}
	}
	shown := largest(counts, len(counts))
	shown = slices.DeleteFunc(shown, func(class int) bool { return counts[class] == 0 })
	others := ""
	if hidden := len(shown) - most; hidden > 0 {
		shown, others = largest(counts, most), fmt.Sprintf("others (%d)", hidden)
	} else if unlabelled {
		others = "no class"
	}
	index := map[int]int{}
	for k, class := range shown {
		index[class] = k
		keys = append(keys, key{name: s.Classes[class], fill: colourOf(k), shape: k / colours})
	}
	if others != "" {
		keys = append(keys, key{name: others, fill: color.NRGBA{0xb8, 0xb8, 0xb8, 0xff}})
	}
	return keys, func(point int) int {
		if k, ok := index[s.Labels[point]]; ok {
			return k
		}
		return len(shown)
	}
}

// largest returns the indices of the n largest counts, in rising order of index.
func largest(counts []int, n int) []int {
	order := make([]int, len(counts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	order = order[:min(n, len(order))]
	slices.Sort(order)
	return order
}
