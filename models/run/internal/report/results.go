package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// measure is a metric on a split.
type measure struct{ split, key string }

func (m measure) label() string {
	if m.split == "" {
		return metricOf(m.key).label()
	}
	return metricOf(m.key).label() + ", " + m.split
}

// measuresOf lists what the results measure, the most telling first.
func measuresOf(results []Result) (measures []measure) {
	for _, r := range results {
		if m := (measure{r.Split, r.Metric}); !slices.Contains(measures, m) {
			measures = append(measures, m)
		}
	}
	order := func(m measure) int { return -slices.Index([]string{"train", "validation", "test"}, m.split) }
	slices.SortStableFunc(measures, func(a, b measure) int {
		return cmp.Or(compareMetrics(a.key, b.key), cmp.Compare(order(a), order(b)))
	})
	return measures
}

// result finds the figure of a baseline, or of the model where that is empty.
func (r Run) result(baseline string, m measure) (value float64, ok bool) {
	for _, result := range r.Results {
		if result.Baseline == baseline && m == (measure{result.Split, result.Metric}) {
			return result.Value, true
		}
	}
	return 0, false
}

// mainResult returns the model's most telling figure, and the baselines' beside it.
// One that a baseline has too tells more than any other, and a score that labels can judge goes by those.
func (r Run) mainResult() (own Result, baselines []Result, ok bool) {
	measures := measuresOf(r.Results)
	if i := slices.IndexFunc(r.Results, func(b Result) bool { return b.Baseline != "" && b.Metric == "auc" }); i >= 0 {
		measures = slices.Insert(measures, 0, measure{r.Results[i].Split, "auc"})
	}
	for _, m := range measures {
		value, measured := r.result("", m)
		if !measured || m.split == "" {
			continue
		}
		for _, result := range r.Results {
			if result.Baseline != "" && m == (measure{result.Split, result.Metric}) {
				baselines = append(baselines, result)
			}
		}
		if !ok || len(baselines) > 0 {
			own, ok = Result{Split: m.split, Metric: m.key, Value: value}, true
		}
		if len(baselines) > 0 {
			break
		}
	}
	return own, baselines, ok
}

func (r Run) headline() string {
	own, baselines, ok := r.mainResult()
	if !ok {
		return ""
	}
	m := metricOf(own.Metric)
	sentence := fmt.Sprintf("The %s %s is %s", own.Split, m.noun(), m.phrase(own.Value))
	var others []string
	for _, b := range baselines {
		others = append(others, fmt.Sprintf("%s (%s)", m.phrase(b.Value), b.Baseline))
	}
	if len(others) > 0 {
		sentence += ", against " + strings.Join(others, " and ")
	}
	if own.Split == "train" {
		sentence += ". No rows were held back, so new data may fare worse"
	}
	if share, ok := r.result("", measure{own.Split, "flagged"}); ok && own.Metric == "auc" {
		sentence += fmt.Sprintf(". The threshold flags %s of the ordinary rows", metricOf("flagged").phrase(share))
	} else if ok {
		return fmt.Sprintf("The score flags %s of the %s rows. For the codes, t%s.", metricOf("flagged").phrase(share), own.Split, sentence[1:])
	}
	return sentence + "."
}

func resultsSection(r Run) section {
	s := section{Title: "Results"}
	if len(r.Results) == 0 {
		return s
	}
	models, t := []string{""}, table{Head: []string{"Measure", "This model"}, Numbers: 1}
	for _, result := range r.Results {
		if !slices.Contains(models, result.Baseline) {
			models, t.Head = append(models, result.Baseline), append(t.Head, result.Baseline)
		}
	}
	measures := measuresOf(r.Results)
	own, _, _ := r.mainResult()
	place := func(m measure) int { return map[bool]int{false: 1}[m.key == own.Metric] }
	slices.SortStableFunc(measures, func(a, b measure) int { return place(a) - place(b) })
	for _, m := range measures {
		row := []string{m.label()}
		for _, model := range models {
			cell := absent
			if v, ok := r.result(model, m); ok {
				cell = number(metricOf(m.key).inUnit(v))
			}
			row = append(row, cell)
		}
		t.add(row...)
	}
	s.Tables = []table{t}
	return s
}
