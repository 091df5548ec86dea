package rbmgraph_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/rbmgraph"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const visibles, hiddens = 4, 3

func tinyRBM(visible, hidden layers.Units) *layers.Dense {
	l := must(layers.New(layers.Config{Name: "rbm", Inputs: visibles, Outputs: hiddens, Visible: visible, Hidden: hidden}))
	for _, p := range l.Params() {
		graph.Noise(3).Named(p.Name).Normal(p.Value.Data)
	}
	return l
}

// binaryStates returns all rows of n bits.
func binaryStates(n int) dataset.Matrix {
	states := dataset.NewMatrix(1<<n, n)
	for i := range states.Data {
		states.Data[i] = float32(i / n >> (i % n) & 1)
	}
	return states
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// harmony is vᵀWh + c·v + b·h.
func harmony(l *layers.Dense, v, h []float32) float64 {
	total := dot(v, l.VisibleBias.Value.Data) + dot(h, l.Bias.Value.Data)
	for j := range v {
		total += float64(v[j]) * dot(l.Weights.Value.Row(j), h)
	}
	return total
}

// mass sums e^harmony over all binary hidden states.
func mass(l *layers.Dense, v []float32) (total float64) {
	for h := range slices.Chunk(binaryStates(hiddens).Data, hiddens) {
		total += math.Exp(harmony(l, v, h))
	}
	return total
}

// exactCost is −log p(x) of a binary RBM, averaged over the rows.
func exactCost(l *layers.Dense, x dataset.Matrix) (cost float64) {
	z := 0.0
	for v := range slices.Chunk(binaryStates(visibles).Data, visibles) {
		z += mass(l, v)
	}
	for i := range x.Rows {
		cost -= math.Log(mass(l, x.Row(i))/z) / float64(x.Rows)
	}
	return cost
}

func directions(x dataset.Batch, define graph.Definition) map[*graph.Param][]float32 {
	widths, found := map[string]int{}, map[*graph.Param][]float32{}
	for name, m := range x {
		widths[name] = m.Cols
	}
	program := must(graph.Compile(define, widths))
	for _, p := range program.Trained() {
		found[p] = make([]float32, len(p.Value.Data))
	}
	must(program.Run(x, graph.Step{Noise: 1, Update: func(p *graph.Param, offset int, d []float32) { copy(found[p][offset:], d) }}))
	return found
}

func contrast(cd rbmgraph.CD, l *layers.Dense) graph.Definition {
	return func(g *graph.Graph) { cd.Train(g, l, g.Input("x"), l.Output(g, g.Input("x"))) }
}

// distance is the greatest between the directions and the finite differences of a cost.
func distance(l *layers.Dense, found map[*graph.Param][]float32, cost func() float64) (greatest float64) {
	const h = 1.0 / 256
	for _, p := range l.Params() {
		for i, value := range p.Value.Data {
			p.Value.Data[i] = value + h
			above := cost()
			p.Value.Data[i] = value - h
			below := cost()
			p.Value.Data[i] = value
			greatest = max(greatest, math.Abs(float64(found[p][i])-(above-below)/(2*h)))
		}
	}
	return greatest
}

func TestLongChainsGiveTheExactGradient(t *testing.T) {
	const copies, tolerance = 10000, 0.012 // four standard errors
	l, x := tinyRBM(nil, nil), binaryStates(visibles).Slice(5, 8)
	many := dataset.Batch{"x": {Rows: copies * x.Rows, Cols: visibles, Data: slices.Repeat(x.Data, copies)}}
	for _, cd := range []rbmgraph.CD{
		{Steps: 25, SampleVisible: true}, {Steps: 25, SampleVisible: true, SampleStatistics: true}, {Steps: 1, SampleVisible: true},
	} {
		if d := distance(l, directions(many, contrast(cd, l)), func() float64 { return exactCost(l, x) }); (d < tolerance) != (cd.Steps > 1) {
			t.Errorf("%+v is %g from the exact gradient; only long chains should be within %g", cd, d, tolerance)
		}
	}
}

func TestLongChainsGiveTheExactGradientOfALearnedVariance(t *testing.T) {
	l, x := tinyRBM(layers.LearnedGaussian{}, nil), binaryStates(visibles).Slice(5, 8)
	for i := range l.Weights.Value.Data {
		l.Weights.Value.Data[i] /= 3 // so that the chain mixes
	}
	logDeviation := l.Params()[3].Value.Data
	copy(logDeviation, []float32{-0.3, 0, 0.2, 0.5})
	// The model is a mixture with a Gaussian for each hidden state.
	cost := func() (cost float64) {
		for row := range slices.Chunk(x.Data, visibles) {
			density, z := 0.0, 0.0
			for h := range slices.Chunk(binaryStates(hiddens).Data, hiddens) {
				prior, likelihood := dot(h, l.Bias.Value.Data), 0.0
				for j, value := range row {
					a, s := float64(l.VisibleBias.Value.Data[j])+dot(l.Weights.Value.Row(j), h), float64(logDeviation[j])
					prior, likelihood = prior+a*a/2, likelihood-math.Pow(float64(value)*math.Exp(-s)-a, 2)/2-s
				}
				density, z = density+math.Exp(prior+likelihood), z+math.Exp(prior)
			}
			cost -= math.Log(density/z) / float64(x.Rows)
		}
		return cost
	}
	many := dataset.Batch{"x": {Rows: 10000 * x.Rows, Cols: visibles, Data: slices.Repeat(x.Data, 10000)}}
	if d := distance(l, directions(many, contrast(rbmgraph.CD{Steps: 15, SampleVisible: true}, l)), cost); !(d < 0.025) {
		t.Errorf("the directions are %g from the exact gradient", d)
	}
}

// With one hidden unit that is always on, a step has no randomness left.
func TestADocumentGoesUpAsCountsAndIntoTheStatisticsAsFrequencies(t *testing.T) {
	l := must(layers.New(layers.Config{Name: "rbm", Inputs: 2, Outputs: 1, Visible: layers.Softmax{}}))
	copy(l.Weights.Value.Data, []float32{3, -1})
	copy(l.VisibleBias.Value.Data, []float32{-3, 1 + float32(math.Log(3))})
	// v₀ = (1, 0) and N = 8 give the input 24. Then v₁ = (1/4, 3/4), which gives 0.
	l.Bias.Value.Data[0] = 1
	h1 := 1 / (1 + math.Exp(-1))
	found := directions(dataset.Batch{"x": {Rows: 1, Cols: 2, Data: []float32{8, 0}}}, contrast(rbmgraph.CD{}, l))
	for p, want := range map[*graph.Param][]float64{l.Weights: {h1/4 - 1, 3 * h1 / 4}, l.Bias: {h1 - 1}, l.VisibleBias: {-0.75, 0.75}} {
		if !slices.EqualFunc(found[p], want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-5 }) {
			t.Errorf("the direction of %s is %g; expected %g", p.Name, found[p], want)
		}
	}
}

func TestRowWeightsScaleTheDirections(t *testing.T) {
	l, x := tinyRBM(nil, nil), binaryStates(visibles).Slice(5, 7)
	weighted := directions(dataset.Batch{"x": x, dataset.Weight: {Rows: 2, Cols: 1, Data: []float32{2, 0}}}, contrast(rbmgraph.CD{}, l))
	for p, want := range directions(dataset.Batch{"x": x.Slice(0, 1)}, contrast(rbmgraph.CD{}, l)) {
		if !slices.EqualFunc(weighted[p], want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			t.Errorf("the direction of %s is %g; expected %g", p.Name, weighted[p], want)
		}
	}
}

func freeEnergies(l *layers.Dense, x dataset.Matrix) []float32 {
	program := must(graph.Compile(func(g *graph.Graph) { g.Output("F", rbmgraph.FreeEnergy(g, l, g.Input("x"))) }, map[string]int{"x": x.Cols}))
	return must(program.Run(dataset.Batch{"x": x}, graph.Step{})).Matrix("F").Data
}

func TestFreeEnergyAgreesWithEnumeration(t *testing.T) {
	x := must(dataset.FromSlices([][]float32{{0, 1, 1, 0}, {1, 1, 0, 1}, {0, 0, 0, 0}}))
	for _, c := range []struct {
		visible, hidden layers.Units
		want            func(l *layers.Dense, v []float32) float64
	}{
		{layers.Binary{}, layers.Binary{}, func(l *layers.Dense, v []float32) float64 { return -math.Log(mass(l, v)) }},
		{layers.Softmax{}, layers.Binary{}, func(l *layers.Dense, v []float32) float64 { return -math.Log(mass(l, v)) }},
		{layers.Gaussian{}, layers.Binary{}, func(l *layers.Dense, v []float32) float64 {
			return dot(v, v)/2 + visibles*math.Log(2*math.Pi)/2 - math.Log(mass(l, v))
		}},
		{layers.Binary{}, layers.Categorical{}, func(l *layers.Dense, v []float32) float64 {
			return -math.Log(math.Exp(harmony(l, v, []float32{1, 0, 0})) + math.Exp(harmony(l, v, []float32{0, 1, 0})) + math.Exp(harmony(l, v, []float32{0, 0, 1})))
		}},
	} {
		l := tinyRBM(c.visible, c.hidden)
		for i, got := range freeEnergies(l, x) {
			if want := c.want(l, x.Row(i)); !(math.Abs(float64(got)-want) < 1e-5) {
				t.Errorf("%s to %s units, row %d: F is %g; expected %g", c.visible.Name(), c.hidden.Name(), i+1, got, want)
			}
		}
		found := directions(dataset.Batch{"x": x}, func(g *graph.Graph) { g.Minimize(g.Sum(rbmgraph.FreeEnergy(g, l, g.Input("x")))) })
		if d := distance(l, found, func() float64 { return c.want(l, x.Row(0)) + c.want(l, x.Row(1)) + c.want(l, x.Row(2)) }); !(d < 1e-3) {
			t.Errorf("%s to %s units: the gradient of F is off by %g", c.visible.Name(), c.hidden.Name(), d)
		}
	}
}

func TestMistakesAreRefused(t *testing.T) {
	square := must(layers.New(layers.Config{Name: "rbm", Inputs: visibles, Outputs: visibles}))
	pinned := tinyRBM(layers.Exponential{}, nil)
	pinned.VisibleBias.Frozen = true
	for want, define := range map[string]graph.Definition{
		"a frozen bias":      contrast(rbmgraph.CD{}, pinned),
		"-1 steps":           contrast(rbmgraph.CD{Steps: -1}, square),
		"a tied layer":       contrast(rbmgraph.CD{}, square.Tied("down")),
		"must stay negative": contrast(rbmgraph.CD{}, tinyRBM(layers.Exponential{}, layers.Linear{})),
	} {
		if _, err := graph.Compile(define, map[string]int{"x": visibles}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; expected one with %q", err, want)
		}
	}
}
