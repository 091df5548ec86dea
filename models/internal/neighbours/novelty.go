package neighbours

import (
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
)

// rare is the share of rows up to which something new is fully odd.
const rare = 0.01

// novelty finds what no distance can size up: a change in an input that was constant, a
// new label, and empty cells. Each counts for less where the training rows show that it is common.
type novelty struct {
	// usual has the value of each constant input, and constant the weight of a change in it.
	usual, constant *graph.Param
	// labels has a row for each column of labels, with 1 at its inputs. Nil means none.
	// unseen has each input's part in the weight of a new label.
	labels, unseen *graph.Param
	// expected has each input's part in a row, as far as its cell is usually filled.
	expected *graph.Param
}

// novel returns each input's part in how new a row is, where 1 is as new as an alarm needs.
func (n novelty) novel(g *graph.Graph, w window) *graph.Node {
	defer g.Scope("novelty", "")()
	x, missing := w.latest(g, dataset.Input), w.latest(g, dataset.Missing)
	changed := g.Less(g.Constant(unchanged), g.Abs(g.Sub(x, g.Param(n.usual))))
	novel := g.Where(missing, g.Constant(0), g.Mul(changed, g.Param(n.constant)))
	if n.labels != nil {
		none := g.Less(g.AffineTransposed(g.Add(g.Abs(x), missing), g.Param(n.labels), nil), g.Constant(0.5))
		novel = g.Add(novel, g.Mul(g.Affine(none, g.Param(n.labels), nil), g.Param(n.unseen)))
	}
	// By the square, a few empty cells cost little, and an empty row is an alarm.
	empty := g.Mul(missing, g.Param(n.expected))
	return g.Add(novel, g.Mul(empty, g.SumColumns(empty)))
}

const unchanged = 1e-6

// fitNovelty takes the inputs of single rows, with NaN for a missing one.
func fitNovelty(x dataset.Matrix, features []prep.Feature) novelty {
	n := novelty{
		usual: graph.NewBias("usual", x.Cols), constant: graph.NewBias("constant", x.Cols),
		unseen: graph.NewBias("unseen", x.Cols), expected: graph.NewBias("expected", x.Cols),
	}
	byColumn := map[int][]int{}
	for j, f := range features {
		byColumn[f.Column] = append(byColumn[f.Column], j)
	}
	// What only one row had tells how often the next brings something new (Good and Turing).
	oddness := func(singles int) float32 { return float32(min(rare*float64(x.Rows)/float64(singles), 1)) }
	single, singles, total := make([]bool, x.Cols), 0, float32(0)
	for j, f := range features {
		values := sortedColumn(x, j)
		n.expected.Value.Data[j] = float32(len(values)) / float32(x.Rows*len(byColumn[f.Column]))
		if total += n.expected.Value.Data[j]; len(values) < 2 {
			continue
		}
		others, usual := 0, values[len(values)/2]
		for _, value := range values {
			if math.Abs(value-usual) > unchanged {
				others++
			}
		}
		if single[j] = others == 1; single[j] {
			singles++
		} else if others == 0 {
			n.usual.Value.Data[j], n.constant.Value.Data[j] = float32(usual), 1
		}
	}
	var labels []float32
	for j, f := range features {
		n.constant.Value.Data[j] *= oddness(singles)
		n.expected.Value.Data[j] /= max(total, tiny)
		if inputs := byColumn[f.Column]; f.Kind == "category" && len(inputs) > 1 && inputs[0] == j {
			row, once := make([]float32, x.Cols), 0
			for _, input := range inputs {
				if row[input] = 1; single[input] {
					once++
				}
			}
			labels, n.unseen.Value.Data[j] = append(labels, row...), oddness(once)
		}
	}
	if labels != nil {
		n.labels = &graph.Param{Name: "labels", Value: dataset.Matrix{Rows: len(labels) / x.Cols, Cols: x.Cols, Data: labels}}
	}
	return n
}
