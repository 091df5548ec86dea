package report

import (
	"fmt"

	"github.com/strata/strata/dataset"
)

// Measure summarises a layer's outputs, which have a column for each unit.
// A thousand rows are enough.
func Measure(layer int, bounded bool, outputs dataset.Matrix) Activity {
	a := Activity{Layer: layer, Bounded: bounded, Rows: outputs.Rows}
	if outputs.Rows == 0 {
		return a
	}
	a.Min = append(a.Min, outputs.Row(0)...)
	a.Max = append(a.Max, outputs.Row(0)...)
	for i := 1; i < outputs.Rows; i++ {
		for j, value := range outputs.Row(i) {
			a.Min[j], a.Max[j] = min(a.Min[j], value), max(a.Max[j], value)
		}
	}
	return a
}

// idle counts the units whose output tells nothing about the row: the dead ones,
// which stay off, and the saturated ones, which stay on.
func (a Activity) idle() (dead, saturated int) {
	for j := range a.Min {
		switch {
		case a.Bounded && a.Max[j] < 0.01, !a.Bounded && a.Min[j] == a.Max[j]:
			dead++
		case a.Bounded && a.Min[j] > 0.99:
			saturated++
		}
	}
	return dead, saturated
}

func unitsSection(layers []Activity) section {
	s := section{Title: "Hidden units"}
	if len(layers) == 0 {
		return s
	}
	s.Text = "A dead unit is off for every row that was tried, and a saturated one is on for every row. A few of either are normal."
	t := table{Head: []string{"Layer", "Units", "Dead", "Saturated", "Rows tried"}, Numbers: 1}
	for _, a := range layers {
		dead, saturated := a.idle()
		t.add(fmt.Sprint(a.Layer+1), fmt.Sprint(len(a.Min)), fmt.Sprint(dead), fmt.Sprint(saturated), fmt.Sprint(a.Rows))
	}
	s.Tables = []table{t}
	return s
}
