package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/models/run/internal/stages"
)

// curvesSection overlays each metric of each stage, on the validation rows where
// every run that has the metric measured it there.
func (c Comparison) curvesSection() section {
	s := section{Title: "Learning curves"}
	var finetuning, others []Epoch // fine-tuning comes first: it is what the runs have in common
	for _, r := range c.runs {
		for _, e := range r.Epochs {
			if e.Stage.Phase == stages.FineTuning && !e.Stage.HeadOnly && !e.Stage.Trial {
				finetuning = append(finetuning, e)
			} else {
				others = append(others, e)
			}
		}
	}
	for _, st := range stagesOf(append(finetuning, others...)) {
		for _, key := range st.metrics() {
			m := metricOf(key)
			split, series := "validation", c.series(st.Name, "validation", m)
			if train := c.series(st.Name, "train", m); len(train) > len(series) {
				split, series = "train", train
			}
			chart := figure.Lines{Title: st.Title + ", " + split, XLabel: "Epoch", YLabel: m.label(), Series: series}
			s.Pictures = append(s.Pictures, &picture{name: st.Name + "-" + key, Caption: m.meaning, figure: chart})
		}
	}
	var notes []string
	if len(c.groups) < len(c.runs) {
		notes = append(notes, "Where only the seed differs, the curve is the mean of the runs that reached each epoch, and the band one standard deviation to either side.")
	}
	if slices.ContainsFunc(c.differing, func(key string) bool { return strings.HasSuffix(key, "pretrain.method") }) {
		notes = append(notes, "Each method of pretraining has its own cost, and feeds its own inputs to the next layer, so judge the methods by fine-tuning.")
	}
	if len(s.Pictures) > 0 {
		s.Text = strings.Join(notes, " ")
	}
	return s
}

func (c Comparison) series(stageName, split string, m metric) (all []figure.Series) {
	for i, name := range c.groupNames() {
		s := c.groups[i].meanCurve(stageName, split, m)
		if s.Name, s.Style = c.legend(name, c.groups[i]), i+1; len(s.X) > 0 {
			all = append(all, s)
		}
	}
	return all
}

// legend adds to a group's name the settings that set it apart or, if those are
// too long, only its methods. It does not repeat a value that is the name.
func (c Comparison) legend(name string, g group) string {
	const room = 36
	var all, methods []string
	for _, key := range c.differing {
		all = append(all, key+"="+g[0].setting(key))
		if strings.HasSuffix(key, ".method") {
			methods = append(methods, all[len(all)-1])
		}
	}
	for _, parts := range [][]string{all, methods} {
		if text := strings.Join(parts, ", "); len(text) <= room {
			if text != "" && !strings.HasSuffix(text, "="+name) {
				name += ": " + text
			}
			break
		}
	}
	if len(g) > 1 {
		name += fmt.Sprintf(" (%d seeds)", len(g))
	}
	return name
}

func (g group) meanCurve(stageName, split string, m metric) (s figure.Series) {
	byEpoch := map[float64][]float64{}
	for _, r := range g {
		own := slices.DeleteFunc(slices.Clone(r.Epochs), func(e Epoch) bool { return e.Stage.Name != stageName })
		epochs, values := stage{epochs: own}.curve(split, m.key)
		for k, epoch := range epochs {
			byEpoch[epoch] = append(byEpoch[epoch], m.inUnit(values[k]))
		}
	}
	s.X = slices.Sorted(maps.Keys(byEpoch))
	for _, epoch := range s.X {
		mean, deviation := stat.MeanStdDev(byEpoch[epoch], nil)
		if s.Y = append(s.Y, mean); len(g) > 1 {
			s.Spread = append(s.Spread, deviation)
		}
	}
	return s
}
