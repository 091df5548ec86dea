package neighbours

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/baseline"
	"github.com/strata/strata/models/internal/task"
)

// FewestRows is what a detector needs.
const FewestRows = 5

const (
	// Unless told otherwise, a detector remembers at most so many rows and values.
	mostRows, mostValues = 4096, 1 << 20
	mostAxes             = 128
	folds                = 5
)

// Options describe the rows, and bound the detector.
type Options struct {
	// Features describes the inputs of one row, and Window is the number of rows in the inputs.
	Features []prep.Feature
	Window   int
	// AsScaled keeps the inputs' own units, where each would otherwise be standardised.
	AsScaled bool
	// Ordered says that rows which follow each other are alike, so that folds must keep them together.
	Ordered bool
	// Memory is the most rows to remember, or 0.
	Memory int
	Seed   uint64
}

// Fit returns a detector of the fields [dataset.Input] and [dataset.Missing]. It also returns
// for each row its score by a detector that has not seen it, which is what new rows will score.
func Fit(ctx context.Context, rows dataset.Set, o Options) (m *models.Model, heldOut []float64, err error) {
	n := rows.Len()
	if n < FewestRows {
		return nil, nil, fmt.Errorf("a score by neighbours needs %d rows, but there are %d", FewestRows, n)
	}
	f := fitter{ctx, o, n}
	order := shuffled(n, o.Seed)
	if o.Ordered {
		slices.Sort(order)
	}
	d, err := f.fit(pick(rows, order))
	if err != nil {
		return nil, nil, err
	}
	var both dataset.Matrix // each row's distance and novelty
	for fold := range folds {
		first, end := fold*n/folds, (fold+1)*n/folds
		other, err := f.fit(pick(rows, slices.Concat(order[:first], order[end:])))
		if err != nil {
			return nil, nil, err
		}
		part, err := f.apply(pick(rows, order[first:end]), func(g *graph.Graph) *graph.Node {
			return g.Concat(other.distance(g, other.search(g)), g.SumColumns(other.novel(g, other.window)))
		})
		if err != nil {
			return nil, nil, err
		}
		both = dataset.Matrix{Rows: end, Cols: 2, Data: append(both.Data, part.Data...)}
	}
	alarm := 2 * max(quantile(sortedColumn(both, 0), 1-rare), 1)
	d.alarm = rowOf("alarm", 1, func(int) float64 { return alarm })
	for i := range n {
		heldOut = append(heldOut, float64(both.Row(i)[0])+alarm*float64(both.Row(i)[1]))
	}
	m, err = models.Define(models.Network{Name: "neighbours", Widths: rows.Widths(), Graph: d.define})
	return m, heldOut, err
}

type fitter struct {
	ctx context.Context
	Options
	// rows counts all, so that a fold's detector is whitened as much as the final one.
	rows int
}

// fit returns a detector without its alarm.
func (f fitter) fit(rows dataset.Set) (*detector, error) {
	d := &detector{window: window{length: max(f.Window, 1), width: len(f.Features)}}
	d.weights = rowOf("weights", views*measures, func(int) float64 { return 1 })
	if err := f.fitScales(d, rows); err != nil {
		return nil, err
	}
	rows = pick(rows, shuffled(rows.Len(), f.Seed)[:min(f.capacity(d), rows.Len())])
	if err := f.remember(d, rows); err != nil {
		return nil, err
	}
	kept, err := f.trim(d, rows)
	if err != nil {
		return nil, err
	}
	enough := min(max(1<<17/d.centre.Value.Cols, 100), 1000) // the more features, the less distances differ
	found, err := f.apply(pick(rows, kept[:min(enough, len(kept))]), func(g *graph.Graph) *graph.Node { return d.search(g).measures })
	if err != nil {
		return nil, err
	}
	d.weights = rowOf("weights", views*measures, func(j int) float64 {
		// Where most rows have twins, a measure's mean is near 0, and no unit to go by.
		const least = 0.05
		crowd := stat.Mean(sortedColumn(found, j-j%measures+crowdMeasure), nil)
		return viewWeights[j/measures] * measureWeights[j%measures] / max(stat.Mean(sortedColumn(found, j), nil), least*crowd, least*least)
	})
	return d, nil
}

func (f fitter) capacity(d *detector) int {
	return cmp.Or(f.Memory, min(mostRows, max(mostValues/d.centre.Value.Cols, crowdSample)))
}

// fitScales fits all that goes by single inputs and features.
func (f fitter) fitScales(d *detector, rows dataset.Set) error {
	latest, err := f.applyMasked(rows, func(g *graph.Graph) (x, present *graph.Node) {
		return d.latest(g, dataset.Input), g.Less(d.latest(g, dataset.Missing), g.Constant(0.5))
	})
	if err != nil {
		return err
	}
	features := latest
	if d.novelty = fitNovelty(latest, f.Features); d.length > 1 {
		rough, err := f.applyMasked(rows, func(g *graph.Graph) (x, present *graph.Node) {
			return d.roughness(g, g.Input(dataset.Input), g.Less(g.Input(dataset.Missing), g.Constant(0.5)))
		})
		if err != nil {
			return err
		}
		d.floor = rowOf("floor", d.width, func(j int) float64 { return stillest * cmp.Or(meanOrZero(column(rough, j)), 1) })
		if features, err = f.applyMasked(rows, d.features); err != nil {
			return err
		}
	}
	f.standardise(d, features)
	return nil
}

func (f fitter) standardise(d *detector, features dataset.Matrix) {
	n := features.Cols
	d.centre, d.scale, d.trust = graph.NewBias("centre", n), graph.NewBias("scale", n), graph.NewBias("trust", n)
	d.median, d.narrow = graph.NewBias("median", n), graph.NewBias("narrow", n)
	common := 0.0 // the deviation of inputs that keep their units
	for j := range d.width {
		common = math.Hypot(common, deviation(column(features, j))/math.Sqrt(float64(d.width)))
	}
	for j := range n {
		values, trust, narrow := column(features, j), 1.0, 1.0
		if d.length > 1 {
			trust = steadiness(values)
		}
		slices.Sort(values)
		centre, unit := meanOrZero(values), deviation(values)
		// Standardising a flag would make each rare label an outlier, and a text's words would outweigh all else.
		flag := f.Features[j%d.width].Kind == "text" || !slices.ContainsFunc(column(features, j%d.width), func(x float64) bool { return x != 0 && x != 1 })
		bulk := (quantile(values, 0.84) - quantile(values, 0.16)) / 2 // which is the deviation for normal numbers
		switch rough := d.length > 1 && j >= n-d.width; {
		case flag && rough: // so that keeping still counts as much as one flag
			unit = -math.Log(stillest)
		case unit < unchanged, flag && !f.AsScaled:
			unit = 1
		case f.AsScaled && !rough:
			unit = common
		case bulk > 0.05*unit:
			narrow = unit / bulk
		}
		d.centre.Value.Data[j], d.scale.Value.Data[j], d.trust.Value.Data[j] = float32(centre), float32(1/cmp.Or(unit, 1)), float32(trust)
		d.median.Value.Data[j], d.narrow.Value.Data[j] = float32((quantile(values, 0.5)-centre)/cmp.Or(unit, 1)), float32(narrow)
	}
}

// remember fills the memory, and fits the whitening to it. Few rows for their width
// cannot tell a small variance from chance, so they are whitened less.
func (f fitter) remember(d *detector, rows dataset.Set) error {
	standard := func(g *graph.Graph) *graph.Node { z, _ := d.standardise(g); return z }
	memory, err := f.apply(rows, standard)
	if err != nil {
		return err
	}
	d.memory = &graph.Param{Name: "memory", Value: memory}
	x, err := f.apply(rows, func(g *graph.Graph) *graph.Node { return d.view(g, compressedView, standard(g)) })
	if err != nil {
		return err
	}
	pca, err := baseline.FitPCA(f.ctx, x, min(x.Cols, x.Rows-1, mostAxes))
	if err != nil {
		return err
	}
	total, axes := 0.0, pca.Components.Rows
	for j := range x.Cols {
		total += math.Pow(deviation(column(x, j)), 2)
	}
	mean := cmp.Or(total, 1) / float64(x.Cols)
	gain := func(variance float64) float64 {
		return 1 / math.Sqrt(variance/mean+0.01+float64(x.Cols)/float64(min(f.rows, f.capacity(d))))
	}
	rest := gain(max(total-stat.Mean(pca.Variances, nil)*float64(axes), 0) / float64(max(x.Cols-axes, 1)))
	d.axes, d.stretch = &graph.Param{Name: "axes", Value: pca.Components}, graph.NewWeights("stretch", axes, x.Cols)
	d.rest = rowOf("rest", 1, func(int) float64 { return rest })
	for i, variance := range pca.Variances {
		kernel.Scale(d.stretch.Value.Row(i), float32(gain(variance)-rest), pca.Components.Row(i))
	}
	return f.look(d)
}

// look works out the memory's other views.
func (f fitter) look(d *detector) error {
	for view, name := range map[int]string{compressedView: "compressed_memory", whitenedView: "whitened_memory"} {
		seen, err := f.apply(dataset.Set{dataset.Input: d.memory.Value}, func(g *graph.Graph) *graph.Node { return d.view(g, view, g.Input(dataset.Input)) })
		if err != nil {
			return err
		}
		d.seen[view] = &graph.Param{Name: name, Value: seen}
	}
	return nil
}

// trim fills in the memory's empty cells, and forgets the few rows that lie far from
// the crowd, lest they vouch for other anomalies. It returns the rows that it keeps.
func (f fitter) trim(d *detector, rows dataset.Set) (kept []int, err error) {
	const deviations, mostForgotten = 5, 0.05
	found, err := f.apply(rows, func(g *graph.Graph) *graph.Node {
		found := d.search(g)
		return g.Concat(found.crowds, found.filled)
	})
	if err != nil {
		return nil, err
	}
	remote := make([]float64, found.Rows)
	for view := range views {
		crowds := column(found, view)
		mean := cmp.Or(meanOrZero(crowds), 1)
		for i, crowd := range crowds {
			remote[i] += crowd / mean
		}
	}
	sorted := slices.Sorted(slices.Values(remote))
	median, distances := quantile(sorted, 0.5), make([]float64, len(sorted))
	for i, value := range sorted {
		distances[i] = math.Abs(value - median)
	}
	slices.Sort(distances)
	const normal = 1.48 // deviations in a median distance
	limit := max(median+deviations*normal*quantile(distances, 0.5), quantile(sorted, 1-mostForgotten))
	d.memory.Value.Rows, d.memory.Value.Data = 0, nil
	for i, value := range remote {
		if value <= limit {
			kept, d.memory.Value.Data = append(kept, i), append(d.memory.Value.Data, found.Row(i)[views:]...)
			d.memory.Value.Rows++
		}
	}
	return kept, f.look(d)
}

// apply returns a node's value for all rows.
func (f fitter) apply(rows dataset.Set, build func(g *graph.Graph) *graph.Node) (dataset.Matrix, error) {
	const output = "value"
	m, err := models.Define(models.Network{Name: output, Widths: rows.Widths(), Graph: func(g *graph.Graph) { g.Output(output, build(g)) }})
	if err != nil {
		return dataset.Matrix{}, err
	}
	return task.Detect(f.ctx, m, output, rows)
}

// applyMasked gives NaN for the values that are not present.
func (f fitter) applyMasked(rows dataset.Set, build func(g *graph.Graph) (x, present *graph.Node)) (dataset.Matrix, error) {
	const absent = -1e30 // far beyond any input
	x, err := f.apply(rows, func(g *graph.Graph) *graph.Node {
		x, present := build(g)
		return g.Where(present, x, g.Constant(absent))
	})
	for k, value := range x.Data {
		if value == absent {
			x.Data[k] = float32(math.NaN())
		}
	}
	return x, err
}

func pick(rows dataset.Set, indices []int) dataset.Set {
	some := maps.Clone(rows)
	for field, all := range rows {
		some[field] = dataset.Select(all, indices)
	}
	return some
}

func shuffled(n int, seed uint64) []int {
	order, noise := make([]int, n), graph.Noise(seed).Named("neighbours")
	for i := range order {
		j := noise.Bits(uint64(i)) % uint64(i+1)
		order[i], order[j] = order[j], i
	}
	return order
}

func rowOf(name string, n int, value func(j int) float64) *graph.Param {
	p := graph.NewBias(name, n)
	for j := range n {
		p.Value.Data[j] = float32(value(j))
	}
	return p
}

// column returns the values that are present.
func column(m dataset.Matrix, j int) []float64 {
	values := make([]float64, 0, m.Rows)
	for i := range m.Rows {
		if value := float64(m.Data[i*m.Cols+j]); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}

func sortedColumn(m dataset.Matrix, j int) []float64 {
	values := column(m, j)
	slices.Sort(values)
	return values
}

// These give 0 for no values.

func meanOrZero(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return stat.Mean(values, nil)
}

func deviation(values []float64) float64 {
	if len(values) < 2 {
		return 0
	}
	return math.Sqrt(max(stat.PopVariance(values, nil), 0))
}

func quantile(sorted []float64, share float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(share*float64(len(sorted)-1)+0.5)]
}
