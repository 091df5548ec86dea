package report

import (
	"fmt"
	"math"

	"github.com/strata/strata/internal/figure"
)

// Timeline holds a series with its scores.
type Timeline struct {
	Clock string // the name of the time
	Dates bool   // times are seconds since 1970
	Group string // which series this is, if there are several
	// Columns names the values to draw above the scores.
	Columns []string
	Parts   []Stretch
}

// Stretch is the rows of one split, by time. Values has a list for each column.
type Stretch struct {
	Split         string
	Times, Scores []float64
	Values        [][]float64
}

func timelinePicture(t Timeline, threshold float64) *picture {
	chart := figure.Timeline{XLabel: t.Clock, Dates: t.Dates}
	for _, name := range t.Columns {
		chart.Panels = append(chart.Panels, figure.Lines{YLabel: name, LinearY: true})
	}
	scores, rows := figure.Lines{YLabel: "Score"}, 0
	for _, part := range t.Parts {
		rows += len(part.Times)
	}
	first, last := math.Inf(1), math.Inf(-1)
	for _, part := range t.Parts {
		const mostPoints = 1500
		each := rows/mostPoints + 1
		for j, values := range part.Values {
			chart.Panels[j].Series = append(chart.Panels[j].Series, extremes(part.Times, values, each))
		}
		curve := extremes(part.Times, part.Scores, each)
		curve.Name = part.Split + " rows"
		scores.Series = append(scores.Series, curve)
		first, last = min(first, part.Times[0]), max(last, part.Times[len(part.Times)-1])
	}
	scores.Series = append(scores.Series, figure.Series{Name: "threshold", X: []float64{first, last}, Y: []float64{threshold, threshold}})
	chart.Panels = append(chart.Panels, scores)
	caption := "The score over time, under the columns that add most to it. Training rows score lower than new ones would."
	if t.Group != "" {
		caption += fmt.Sprintf(" This is the series %s, which reaches the highest score.", t.Group)
	}
	return &picture{name: "scores-over-time", Caption: caption, figure: chart}
}

// extremes keeps the lowest and the highest of each so many values, so that no spike is lost.
func extremes(times, values []float64, each int) (s figure.Series) {
	for first := 0; first < len(times); first += each {
		low, high := first, first
		for i := first; i < min(first+each, len(times)); i++ {
			if values[i] < values[low] || math.IsNaN(values[low]) {
				low = i
			}
			if values[i] > values[high] || math.IsNaN(values[high]) {
				high = i
			}
		}
		for _, i := range []int{min(low, high), max(low, high)} {
			s.X, s.Y = append(s.X, times[i]), append(s.Y, values[i])
		}
	}
	return s
}
