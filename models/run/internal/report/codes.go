package report

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/models/baseline"
)

const mostPoints = 5000

// somePoints picks the rows to draw, in a fixed random order.
func somePoints(rows int) []int {
	return rand.New(rand.NewPCG(1, 2)).Perm(rows)[:min(rows, mostPoints)]
}

func codesSection(s Samples) (section, error) {
	codes := section{Title: "Codes"}
	if len(s.Words) > 0 {
		codes.Tables = []table{wordsTable(s.Words)}
	}
	values := s.Codes.Values
	if values.Rows == 0 || values.Cols == 0 {
		return codes, nil
	}
	points := slices.DeleteFunc(somePoints(values.Rows), func(i int) bool {
		return slices.ContainsFunc(values.Row(i), func(v float32) bool { return !(-1e15 < v && v < 1e15) })
	})
	if len(points) < min(values.Rows, mostPoints) {
		codes.Text = "Codes that are huge or not finite are left out."
	}
	if len(points) == 0 {
		return codes, nil
	}
	caption := "The codes of " + s.rows(len(points))
	if values.Cols == 1 {
		codes.Pictures = []*picture{{name: "codes", Caption: caption + ".", figure: codeHistogram(s.Codes, points)}}
		return codes, nil
	}
	if values.Cols > 2 {
		caption += fmt.Sprintf(", by the first two principal components of their %d values", values.Cols)
	}
	scatter, err := codeScatter(s.Codes, points)
	if err != nil {
		return codes, err
	}
	if far := dropOutliers(scatter.X, scatter.Y); far > 0 {
		caption += fmt.Sprintf(", but for %d far outside the picture", far)
	}
	codes.Pictures = []*picture{{name: "codes", Caption: caption + ".", figure: scatter}}
	if s.Codes.Images != nil && s.Image.Size() > 0 {
		codes.Pictures = append(codes.Pictures, &picture{
			name:    "code-map",
			Caption: "The same rows as images, taken in random order. One is left out if it would overlap another.",
			figure:  figure.ImageMap{Scatter: scatter, Shape: s.Image, Images: dataset.Select(s.Codes.Images, points)},
		})
	}
	return codes, nil
}

func codeScatter(c Codes, points []int) (figure.Scatter, error) {
	scatter := figure.Scatter{XLabel: "Code unit 1", YLabel: "Code unit 2", Classes: c.Classes}
	plane := dataset.Dense(dataset.Select(c.Values, points))
	if plane.Cols > 2 {
		scatter.XLabel, scatter.YLabel = "First principal component", "Second principal component"
		pca, err := baseline.FitPCA(context.Background(), plane, 2)
		if err != nil {
			return scatter, err
		}
		if plane, err = pca.Encode(plane); err != nil {
			return scatter, err
		}
	}
	for k, i := range points {
		scatter.X, scatter.Y = append(scatter.X, float64(plane.Row(k)[0])), append(scatter.Y, float64(plane.Row(k)[1]))
		if len(c.Labels) > 0 {
			scatter.Labels = append(scatter.Labels, c.Labels[i])
		}
	}
	return scatter, nil
}

// dropOutliers sets to NaN the few points that would squeeze the rest into a
// corner: those beyond the middle 98% by more than its width.
func dropOutliers(x, y []float64) (dropped int) {
	fence := func(values []float64) func(float64) bool {
		sorted := slices.Sorted(slices.Values(values))
		low, high := sorted[len(sorted)/100], sorted[len(sorted)-1-len(sorted)/100]
		return func(v float64) bool { return high > low && (v < 2*low-high || v > 2*high-low) }
	}
	farX, farY := fence(x), fence(y)
	for i := range x {
		if farX(x[i]) || farY(y[i]) {
			x[i], y[i] = math.NaN(), math.NaN()
			dropped++
		}
	}
	return dropped
}

// codeHistogram shows codes of one value, by class where the classes are few.
func codeHistogram(c Codes, points []int) figure.Histogram {
	byClass := len(c.Labels) > 0 && len(c.Classes) <= 10
	groups := []figure.Group{{Name: "all rows"}}
	if byClass {
		groups[0].Name = "no class"
		for _, class := range c.Classes {
			groups = append(groups, figure.Group{Name: class})
		}
	}
	for _, i := range points {
		g := &groups[0]
		if byClass {
			g = &groups[c.Labels[i]+1]
		}
		g.Values = append(g.Values, float64(c.Values.Data[i]))
	}
	return figure.Histogram{XLabel: "Code", Groups: withValues(groups)}
}

func withValues(groups []figure.Group) []figure.Group {
	return slices.DeleteFunc(groups, func(g figure.Group) bool { return len(g.Values) == 0 })
}

func wordsTable(words []Words) table {
	t := table{Head: []string{"Code unit", "Strongest words when high"}}
	low := slices.ContainsFunc(words, func(w Words) bool { return len(w.Low) > 0 })
	if low {
		t.Head = append(t.Head, "Strongest words when low")
	}
	for i, w := range words {
		t.add([]string{fmt.Sprint(i + 1), strings.Join(w.High, ", "), strings.Join(w.Low, ", ")}[:len(t.Head)]...)
	}
	if len(words) > 30 {
		t.Folded = "The strongest words of each code unit"
	}
	return t
}
