package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/internal/kernel"
)

func curvesSection(epochs []Epoch) section {
	s := section{Title: "Learning curves"}
	overview := table{Head: []string{"Stage", "Epochs", "Time (seconds)"}, Numbers: 1}
	for _, st := range stagesOf(epochs) {
		seconds := 0.0
		for _, e := range st.epochs {
			seconds += e.Seconds
		}
		overview.add(st.Title, fmt.Sprint(st.epochs[len(st.epochs)-1].Epoch), number(seconds))
		members := figure.Lines{Title: st.Title, XLabel: "Epoch", YLabel: "Held-out cost"}
		for _, key := range st.metrics() {
			if kind, ok := strings.CutPrefix(key, "held_out_"); ok {
				x, y := st.curve("train", key)
				members.Series = append(members.Series, figure.Series{Name: kind, X: x, Y: y})
			} else {
				s.Pictures = append(s.Pictures, learningCurve(st, metricOf(key)))
			}
		}
		if len(members.Series) > 0 {
			s.Pictures = append(s.Pictures, &picture{name: st.Name + "-held-out", Caption: "Each kind of member on the folds that it leaves out. A network keeps its best epoch.", figure: members})
		}
		if p := rateCurve(st); p != nil {
			s.Pictures = append(s.Pictures, p)
		}
		if st.Trial {
			s.Text = "A trial holds rows back to choose the number of epochs. Its weights are not kept."
		}
	}
	if len(overview.Rows) > 0 {
		s.Tables = []table{overview}
	}
	return s
}

func learningCurve(st stage, m metric) *picture {
	chart := figure.Lines{Title: st.Title, XLabel: "Epoch", YLabel: m.label()}
	caption, gaps := m.meaning, false
	for i, split := range []string{"train", "validation"} {
		x, y := st.curve(split, m.key)
		for k := range y {
			y[k] = m.inUnit(y[k])
			gaps = gaps || !kernel.Finite(y[k])
		}
		if len(x) > 0 {
			chart.Series = append(chart.Series, figure.Series{Name: split, Style: i + 1, X: x, Y: y})
		}
	}
	if gaps {
		caption += " Values that are not finite are left out."
	}
	return &picture{name: st.Name + "-" + m.key, Caption: caption, figure: chart}
}

// rateCurve returns nil unless the rate changed.
func rateCurve(st stage) *picture {
	var x, y []float64
	for _, e := range st.epochs {
		if e.Epoch > 0 {
			x, y = append(x, float64(e.Epoch)), append(y, e.Rate)
		}
	}
	if len(y) == 0 || slices.Min(y) == slices.Max(y) {
		return nil
	}
	chart := figure.Lines{Title: st.Title, XLabel: "Epoch", YLabel: "Learning rate", LinearY: true, Series: []figure.Series{{X: x, Y: y}}}
	return &picture{name: st.Name + "-rate", Caption: "The rate's schedule.", figure: chart}
}
