package ensemble

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models"
)

const (
	// SampleRows suffice to measure the inputs.
	SampleRows = 5000
	// MostEmbedded numbers get bins. Among more, each has too little say to repay the work.
	MostEmbedded = 256
	// mostAxes bounds the eigenproblem, whose work grows with the cube.
	mostAxes     = 600
	gapTolerance = 2e-5 // covers the rounding of an exported model's scaling
)

func (e *Ensemble) keep(name string, value graph.Matrix) {
	if len(value.Data) > 0 {
		e.fix(inputsScope+"."+name, value)
	}
}

func row(values []float32) graph.Matrix {
	return graph.Matrix{Rows: 1, Cols: len(values), Data: values}
}

// picking returns the matrix that takes some of the inputs, each times a factor or, with nil, as it is.
func (e *Ensemble) picking(inputs []int, factors []float32) graph.Matrix {
	m := dataset.NewMatrix(e.data.Width(), len(inputs))
	for k, j := range inputs {
		if m.Row(j)[k] = 1; factors != nil {
			m.Row(j)[k] = factors[k]
		}
	}
	return m
}

// measure finds all that the members need to know of the inputs. It reads no target.
func (e *Ensemble) measure(x dataset.Matrix) error {
	var numbers, gaps []int
	var sorted [][]float32
	var fills []float32
	for j, f := range e.data.Features() {
		values := make([]float32, x.Rows)
		for i := range values {
			values[i] = x.Row(i)[j]
		}
		if slices.Sort(values); f.Kind == "text" || len(slices.Compact(slices.Clone(values))) <= 2 {
			continue
		}
		numbers, sorted = append(numbers, j), append(sorted, values)
		fill := f.Step.Fill
		if f.Step.Spread != 0 {
			fill = math.Asinh((fill - f.Step.Center) / f.Step.Spread)
		}
		// An empty cell is known by the value that fills it, so the graph needs no second input.
		const fewestGaps = 3
		at := float32((fill - f.Step.Shift) / f.Step.Scale)
		if i, _ := slices.BinarySearch(values, at); i+fewestGaps <= len(values) && values[i+fewestGaps-1] == at {
			gaps, fills = append(gaps, j), append(fills, -at)
		}
	}
	e.keep("gaps", e.picking(gaps, nil))
	e.keep("gap_offsets", row(fills))
	e.measureCycles(x)
	if len(numbers) <= MostEmbedded {
		e.keep("numbers", e.picking(numbers, nil))
		for _, n := range e.networks {
			e.measureBins(n.name, n.bins, sorted)
		}
	}
	program, err := graph.Compile(func(g *graph.Graph) { g.Output("features", e.features(g, g.Input(dataset.Input))) }, map[string]int{dataset.Input: x.Cols})
	if err != nil {
		return err
	}
	results, err := program.Run(dataset.Batch{dataset.Input: x}, graph.Step{})
	if err != nil {
		return err
	}
	return e.measureAxes(results.Matrix("features"))
}

const rangeScope = mixScope + ".range."

// measureTargets finds the range of a regressor's targets, with that of an ensemble that it goes on from.
func (e *Ensemble) measureTargets(targets dataset.Rows, start *models.Model) {
	if e.classifies() {
		return
	}
	low, high := dataset.NewMatrix(1, e.outputs), dataset.NewMatrix(1, e.outputs)
	var seen []graph.Matrix
	if targets != nil {
		seen = append(seen, dataset.Dense(targets))
	}
	if e.warm {
		for _, p := range start.Params() {
			if strings.HasPrefix(p.Name, rangeScope) {
				seen = append(seen, p.Value)
			}
		}
	}
	for _, m := range seen {
		for k, y := range m.Data {
			low.Data[k%e.outputs], high.Data[k%e.outputs] = min(low.Data[k%e.outputs], y), max(high.Data[k%e.outputs], y)
		}
	}
	e.fix(rangeScope+"low", low)
	e.fix(rangeScope+"high", high)
}

// measureCycles gives each date the first harmonics of the day, the week and the year, where its rows
// go through them. Three harmonics can give each weekday any value.
func (e *Ensemble) measureCycles(x dataset.Matrix) {
	const harmonics = 3
	var inputs []int
	var speeds, phases []float32
	for j, f := range e.data.Features() {
		if f.Kind != "date" || f.Step.Spread != 0 {
			continue
		}
		first, last, hours := math.Inf(1), math.Inf(-1), 0
		for i := range x.Rows {
			day := float64(x.Row(i)[j])*f.Step.Scale + f.Step.Shift
			if first, last = min(first, day), max(last, day); math.Abs(day-math.Round(day)) > 0.01 {
				hours++
			}
		}
		for _, days := range []float64{1, 7, 365.2425} {
			for k := 0; k < 2*harmonics && last-first > days && (days > 1 || 2*hours > x.Rows); k++ {
				speed := 2 * math.Pi * float64(1+k/2) / days
				inputs, speeds = append(inputs, j), append(speeds, float32(speed*f.Step.Scale))
				phases = append(phases, float32(math.Mod(speed*f.Step.Shift+float64(k%2)*math.Pi/2, 2*math.Pi)))
			}
		}
	}
	e.keep("cycles", e.picking(inputs, speeds))
	e.keep("phases", row(phases))
}

// measureBins cuts each number at its quantiles, or between all its values if they are few.
func (e *Ensemble) measureBins(kind string, bins int, sorted [][]float32) {
	slopes, offsets, means := dataset.NewMatrix(len(sorted), bins), make([]float32, len(sorted)*bins), make([]float32, len(sorted)*bins)
	for j, values := range sorted {
		edges := slices.Compact(slices.Clone(values))
		if len(edges) > bins+1 {
			edges = edges[:bins+1]
			for b := range edges {
				edges[b] = values[b*(len(values)-1)/max(bins, 1)]
			}
			edges = slices.Compact(edges)
		}
		for b := range len(edges) - 1 {
			const narrowest = 1e-4 // so that rounding does not show
			k, slope := j*bins+b, 1/max(edges[b+1]-edges[b], narrowest)
			slopes.Data[k], offsets[k] = slope, -edges[b]*slope
			for _, value := range values {
				means[k] += min(max((value-edges[b])*slope, 0), 1) / float32(len(values))
			}
		}
	}
	e.keep(kind+".slopes", slopes)
	e.keep(kind+".offsets", row(offsets))
	e.keep(kind+".means", row(means))
}

// measureAxes works in float64, since spectra tell most in directions with a millionth of the largest variance.
func (e *Ensemble) measureAxes(x dataset.Matrix) error {
	centred, means, variances := mat.NewDense(x.Rows, x.Cols, nil), make([]float32, x.Cols), make([]float32, x.Cols)
	for j := range x.Cols {
		mean := 0.0
		for i := range x.Rows {
			mean += float64(x.Row(i)[j]) / float64(x.Rows)
		}
		for i := range x.Rows {
			d := (float64(x.Row(i)[j]) - mean) / math.Sqrt(float64(x.Rows))
			centred.Set(i, j, d)
			variances[j] += float32(d * d)
		}
		means[j] = float32(mean)
	}
	if e.keep("means", row(means)); min(x.Rows, x.Cols) > mostAxes || slices.Max(variances) == 0 {
		e.keep("variances", row(variances))
		return nil
	}
	// XᵀX and XXᵀ have the same eigenvalues, and the smaller of them is solved.
	var gram mat.SymDense
	var eigen mat.EigenSym
	var vectors, axes mat.Dense
	wide := x.Cols > x.Rows
	gram.SymOuterK(1, map[bool]mat.Matrix{true: centred, false: centred.T()}[wide])
	if !eigen.Factorize(&gram, true) {
		return errors.New("the inputs' principal axes could not be found")
	}
	if eigen.VectorsTo(&vectors); wide {
		axes.Mul(centred.T(), &vectors)
	} else {
		axes = vectors
	}
	const rounding = 1e-11
	values := eigen.Values(nil) // ascending
	count := len(values) - slices.IndexFunc(values, func(v float64) bool { return v > rounding*values[len(values)-1] })
	kept, whitening := dataset.NewMatrix(x.Cols, count), make([]float32, count)
	for k := range count {
		at := len(values) - 1 - k
		length := cmp.Or(mat.Norm(axes.ColView(at), 2), 1)
		for j := range x.Cols {
			kept.Row(j)[k] = float32(axes.At(j, at) / length)
		}
		variances[k], whitening[k] = float32(values[at]), float32(1/math.Sqrt(values[at]))
	}
	e.keep("axes", kept)
	e.keep("variances", row(variances[:count]))
	// Few rows support only a few components.
	e.keep("whitening", row(whitening[:min(count, int(math.Sqrt(float64(x.Rows))), 32)]))
	return nil
}
