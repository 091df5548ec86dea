package report

import (
	"fmt"

	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/internal/phrase"
)

const mostTargets = 12

func classesSection(s Samples) section {
	classes, m := section{Title: "Classes"}, s.Confusion
	if len(m.Classes) == 0 {
		return classes
	}
	t := table{Head: []string{"Class", "Rows", "Recall (%)", "Precision (%)"}, Numbers: 1}
	total := 0
	for i, class := range m.Classes {
		actual, predicted := 0, 0
		for j := range m.Classes {
			actual, predicted = actual+m.Counts[i][j], predicted+m.Counts[j][i]
		}
		total += actual
		t.add(class, fmt.Sprint(actual), percent(m.Counts[i][i], actual), percent(m.Counts[i][i], predicted))
	}
	if len(m.Classes) > 20 {
		t.Folded = "Recall and precision of each class"
	}
	caption := fmt.Sprintf("The answers for %s: right in blue, wrong in orange, deeper for a larger share of the actual class.", s.rows(total))
	if len(m.Classes) > figure.MostClasses {
		caption += fmt.Sprintf(" Of %d classes, these %d have the most mistakes.", len(m.Classes), figure.MostClasses)
	}
	classes.Pictures, classes.Tables = append(probabilityPictures(s), &picture{name: "confusion", Caption: caption, figure: m}), []table{t}
	return classes
}

func percent(part, whole int) string {
	if whole == 0 {
		return absent
	}
	return fmt.Sprintf("%.1f", 100*float64(part)/float64(whole))
}

func targetsSection(s Samples) section {
	targets := section{Title: "Predictions"}
	if len(s.Targets) > mostTargets {
		targets.Text = fmt.Sprintf("These are the first %d of %d targets.", mostTargets, len(s.Targets))
	}
	for _, t := range s.Targets[:min(len(s.Targets), mostTargets)] {
		scatter := figure.Scatter{Title: t.Name, XLabel: "Actual (target's units)", YLabel: "Predicted (target's units)", Diagonal: true}
		for _, i := range somePoints(len(t.Actual)) {
			scatter.X, scatter.Y = append(scatter.X, t.Actual[i]), append(scatter.Y, t.Predicted[i])
		}
		caption := fmt.Sprintf("%s for %s. Perfect answers would lie on the dashed line.", t.Name, s.rows(len(scatter.X)))
		targets.Pictures = append(targets.Pictures, &picture{name: "predicted-" + t.Name, Caption: caption, figure: scatter})
	}
	return targets
}

func scoresSection(s Samples) section {
	scores := section{Title: "Anomaly scores"}
	if len(s.Scores.Values) == 0 {
		return scores
	}
	groups, above := []figure.Group{{Name: "all rows"}, {Name: "anomalous"}}, 0
	if len(s.Scores.Anomalous) > 0 {
		groups[0].Name = "normal"
	}
	for i, score := range s.Scores.Values {
		g := &groups[0]
		if len(s.Scores.Anomalous) > 0 && s.Scores.Anomalous[i] {
			g = &groups[1]
		}
		if g.Values = append(g.Values, score); score > s.Scores.Threshold {
			above++
		}
	}
	chart := figure.Histogram{XLabel: "Score (higher is stranger)", Groups: withValues(groups)}
	caption := fmt.Sprintf("The scores of %s.", s.rows(len(s.Scores.Values)))
	if s.Scores.Threshold != 0 {
		chart.Mark, chart.MarkName = s.Scores.Threshold, "threshold"
		caption += fmt.Sprintf(" The threshold of %s flags %s.", number(s.Scores.Threshold), phrase.Count(above, "row"))
	}
	scores.Pictures = []*picture{{name: "scores", Caption: caption, figure: chart}}
	if len(s.Timeline.Parts) > 0 {
		scores.Pictures = append([]*picture{timelinePicture(s.Timeline, s.Scores.Threshold)}, scores.Pictures...)
	}
	return scores
}
