package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/figure"
)

// Probabilities holds a classifier's answers, with a column for each class, and each row's actual class.
type Probabilities struct {
	Values dataset.Matrix
	Actual []int
}

// Importance lists the columns from the most important down, with how much shuffling each raises the cost.
type Importance struct {
	Columns []string
	Rises   []float64
}

// guess is a probability, and whether the thing was so.
type guess struct {
	probability float64
	right       bool
}

// guesses returns those for a class, or with −1 each row's likeliest class, from the surest down.
func (p Probabilities) guesses(class int) (all []guess) {
	for i, actual := range p.Actual {
		row, named := p.Values.Row(i), class
		if class < 0 {
			named = slices.Index(row, slices.Max(row))
		}
		all = append(all, guess{float64(row[named]), actual == named})
	}
	slices.SortStableFunc(all, func(a, b guess) int { return cmp.Compare(b.probability, a.probability) })
	return all
}

// ranked returns the ROC and precision-recall curves of guesses of which so many are right. Equal probabilities make one point.
func ranked(name string, guesses []guess, positives int) (roc, precision figure.Series) {
	roc, precision = figure.Series{Name: name, X: []float64{0}, Y: []float64{0}}, figure.Series{Name: name}
	found := 0
	for i, g := range guesses {
		if g.right {
			found++
		}
		last := i+1 == len(guesses)
		if last || guesses[i+1].probability != g.probability && (g.right != guesses[i+1].right || i%(len(guesses)/200+1) == 0) {
			recall := float64(found) / float64(positives)
			roc.X, roc.Y = append(roc.X, float64(i+1-found)/float64(len(guesses)-positives)), append(roc.Y, recall)
			precision.X, precision.Y = append(precision.X, recall), append(precision.Y, float64(found)/float64(i+1))
		}
	}
	return roc, precision
}

// calibration sets the share of right guesses against their mean probability, in groups of equal size.
func calibration(guesses []guess) figure.Series {
	s, groups := figure.Series{Name: "this model"}, min(max(len(guesses)/20, 2), 10, len(guesses))
	for k := groups; k > 0; k-- {
		some, said, right := guesses[(k-1)*len(guesses)/groups:k*len(guesses)/groups], 0.0, 0.0
		for _, g := range some {
			if said += g.probability; g.right {
				right++
			}
		}
		s.X, s.Y = append(s.X, said/float64(len(some))), append(s.Y, right/float64(len(some)))
	}
	return s
}

// probabilityPictures show the rarer of two classes, or the commonest few of more.
func probabilityPictures(s Samples) []*picture {
	const mostCurves = 6
	p, classes := s.Probabilities, s.Confusion.Classes
	counts, shown := make([]int, len(classes)), []int{}
	for _, class := range p.Actual {
		counts[class]++
	}
	for class, count := range counts {
		if count > 0 && count < len(p.Actual) {
			shown = append(shown, class)
		}
	}
	if len(shown) == 0 {
		return nil
	}
	slices.SortStableFunc(shown, func(a, b int) int { return counts[b] - counts[a] })
	calibrated, subject := -1, "the likeliest class"
	if shown = shown[:min(len(shown), mostCurves)]; len(classes) == 2 {
		shown, calibrated, subject = shown[1:], shown[1], fmt.Sprintf("%q", classes[shown[1]])
	}
	roc := figure.Lines{Title: "ROC", XLabel: "False alarms (share of other rows)", YLabel: "Recall", LinearY: true}
	precision := figure.Lines{Title: "Precision and recall", XLabel: "Recall", YLabel: "Precision", LinearY: true}
	for _, class := range shown {
		first, second := ranked(classes[class], p.guesses(class), counts[class])
		roc.Series, precision.Series = append(roc.Series, first), append(precision.Series, second)
	}
	reliability := figure.Lines{Title: "Calibration", XLabel: "Predicted probability", YLabel: "Actual share", LinearY: true,
		Series: []figure.Series{calibration(p.guesses(calibrated)), {Name: "perfect", X: []float64{0, 1}, Y: []float64{0, 1}}}}
	rows := s.rows(len(p.Actual))
	return []*picture{
		{name: "roc", Caption: fmt.Sprintf("A class against the rest in %s, as the threshold on its probability falls. The upper left is best.", rows), figure: roc},
		{name: "precision-recall", Caption: "The share of right answers, as more of the class is found. The upper right is best.", figure: precision},
		{name: "calibration", Caption: fmt.Sprintf("The probability of %s beside how often that is right, in groups of rows of equal size.", subject), figure: reliability},
	}
}

func columnsSection(r Run) section {
	const mostBars = 20
	s, all := section{Title: "Columns"}, r.Importance
	if shown := min(len(all.Columns), mostBars); shown > 0 {
		bars := figure.Bars{Label: "Rise in squared error (share of the variance)", Names: all.Columns[:shown], Values: all.Rises[:shown]}
		if len(r.Confusion.Classes) > 0 {
			bars.Label = "Rise in cross-entropy (nats)"
		}
		caption := fmt.Sprintf("Importance: what shuffling a column among the %s rows costs. Columns that say the same hide each other's.", r.Split)
		if shown < len(all.Columns) {
			caption += fmt.Sprintf(" These are the first %d of %d.", shown, len(all.Columns))
		}
		s.Pictures = []*picture{{name: "importance", Caption: caption, figure: bars}}
	}
	if t := (table{Head: []string{"Left out", "Why"}}); len(r.LeftOut) > 0 {
		for _, fact := range r.LeftOut {
			t.add(fact.Name, fact.Value)
		}
		s.Tables = []table{t}
	}
	return s
}
