package prep

import (
	"cmp"
	"math"
	"slices"

	"github.com/strata/strata/dataset/internal/selection"
)

// takeText uses free text beside other inputs. A network would learn the rows by
// heart from all its words, so it gets those that recur and that tell of the targets.
func (s *survey) takeText(c *surveyed) {
	rows := s.table.Len()
	words := c.total.frequentWords(c.cells, cmp.Or(s.options.Vocabulary, defaultVocabulary), min(max(rows/20, 2), 5))
	switch {
	case len(words) == 0:
		c.guess = leaveOut("it holds free text in which no word recurs")
		return
	case s.options.Vocabulary > 0:
	case s.predicts:
		words = s.telling(c.cells, words)
	default:
		words = words[:min(len(words), max(rows/20, 50))]
	}
	c.guess, c.vocabulary, c.beside = guess{kind: kindText}, &vocabulary{Words: words}, true
	if !s.predicts { // so that the words together weigh as one column in a reconstruction
		c.divisor = math.Sqrt(float64(len(c.vocabulary.count(c.cells).Values)) / float64(rows))
	}
}

// telling returns the words whose presence goes with a target, at a false
// discovery rate of a fifth (Benjamini and Hochberg 1995), and at least a few.
func (s *survey) telling(c cells, words []string) []string {
	const fewest, rate = 5, 0.2
	counts, n := (&vocabulary{Words: words}).count(c), float64(c.len())
	largest, tests := make([]float64, len(words)), 0.0
	for _, at := range s.targets {
		for _, y := range outcomes(columnAt(s.table, at)) {
			var all summary
			with := make([]summary, len(words))
			for i, value := range y {
				all.add(value, 1)
				for _, j := range counts.Columns[counts.Start[i]:counts.Start[i+1]] {
					with[j].add(value, 1)
				}
			}
			for j := range with {
				if k := float64(with[j].count); k > 0 && k < float64(all.count) && all.deviation() > 0 {
					largest[j] = max(largest[j], math.Abs(with[j].mean()-all.mean())/all.deviation()*math.Sqrt(k/(1-k/n)))
				}
			}
			tests++
		}
	}
	order, keep := mostFrequent(largest, len(words)), min(fewest, len(words))
	for rank, j := range order {
		if tests*math.Erfc(largest[j]/math.Sqrt2) <= rate*float64(rank+1)/float64(len(words)) {
			keep = max(keep, rank+1)
		}
	}
	return selection.Pick(words, slices.Sorted(slices.Values(order[:keep])))
}

// outcomes returns a target's ranks, or else a column of 0 and 1 for each of its commonest classes.
func outcomes(c cells) (columns [][]float64) {
	const mostClasses = 20
	if read, err := notationOf(c).read(c); err == nil {
		c = read
	}
	t := tallyOf(c.asLabels())
	classes := mostFrequent(t.counts, mostClasses)
	ranked := len(t.labels) == 2 || t.values != nil && len(t.labels) > mostClasses
	if ranked {
		classes = classes[:1]
	}
	for _, class := range classes {
		y := make([]float64, c.len())
		for i, code := range t.codes {
			switch {
			case code == absent:
				y[i] = math.NaN()
			case ranked:
				y[i] = float64(code)
			case code == class:
				y[i] = 1
			}
		}
		columns = append(columns, y)
	}
	return columns
}
