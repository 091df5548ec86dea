package layers_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rows returns valid data for the units.
func (u subject) rows(n int) dataset.Matrix {
	x := dataset.NewMatrix(n, len(u.inputs))
	for i := range n {
		copy(x.Row(i), u.sample(u.inputs, i))
		if _, counts := u.Units.(layers.Counted); counts {
			x.Row(i)[i] += 2
		}
	}
	return x
}

func gradient(program *graph.Program, x dataset.Matrix) (float64, map[*graph.Param][]float32) {
	directions := map[*graph.Param][]float32{}
	for _, p := range program.Trained() {
		directions[p] = make([]float32, len(p.Value.Data))
	}
	results := must(program.Run(dataset.Batch{"x": x}, graph.Step{Update: func(p *graph.Param, offset int, d []float32) {
		copy(directions[p][offset:], d)
	}}))
	return results.Cost(), directions
}

func checkGradient(t *testing.T, x dataset.Matrix, trained int, define graph.Definition) {
	t.Helper()
	program := must(graph.Compile(define, map[string]int{"x": x.Cols}))
	_, directions := gradient(program, x)
	if len(directions) != trained {
		t.Fatalf("%d parameters are trained; expected %d", len(directions), trained)
	}
	for p, direction := range directions {
		values := slices.Clone(p.Value.Data)
		for i := range values {
			want := difference(values, i, func(moved []float32) float64 {
				copy(p.Value.Data, moved)
				cost, _ := gradient(program, x)
				return cost
			})
			if !near(float64(direction[i]), want, 3e-3) {
				t.Errorf("%s[%d]: the gradient is %g; finite differences give %g", p.Name, i, direction[i], want)
			}
		}
		copy(p.Value.Data, values)
	}
}

func TestCostsOfATiedLayerHaveTheirGradients(t *testing.T) {
	conform(t, func(t *testing.T, u subject) {
		for _, criterion := range []layers.Criterion{layers.CrossEntropy(), layers.SquaredError()} {
			for _, c := range []layers.Config{{Visible: u.Units}, {Hidden: u.Units}} {
				c.Name, c.Inputs, c.Outputs = "layer", len(u.inputs), 3
				if layers.Refuse(u.Units, layers.Place{Hidden: c.Hidden != nil, Size: 3}) != nil {
					continue
				}
				l, x := must(layers.New(c)), u.rows(3)
				if c.Hidden != nil {
					graph.Noise(1).Uniform(x.Data)
				}
				checkGradient(t, x, 3, func(g *graph.Graph) {
					g.Minimize(criterion.Report(g, l.Tied("down").Output(g, l.Mean(g, g.Input("x"))), g.Input("x")))
				})
			}
		}
	})
}

func TestALearnedVarianceFollowsTheGradientOfTheCost(t *testing.T) {
	l := must(layers.New(layers.Config{Name: "layer", Inputs: 9, Outputs: 1, Visible: layers.LearnedGaussian{}}))
	units := l.Visible.(layers.Parametric)
	graph.Noise(1).Uniform(units.Params()[0].Value.Data)
	graph.Noise(2).Normal(l.VisibleBias.Value.Data)
	checkGradient(t, subjects[1].rows(3), 2, func(g *graph.Graph) {
		rows, _ := graph.Dims(g.Input("x"))
		out := layers.Respond(g, l.Visible, g.Repeat(g.Param(l.VisibleBias), rows))
		g.Minimize(layers.CrossEntropy().Report(g, out, g.Input("x")))
		state, _ := layers.State(g, l.Visible, g.Input("x"))
		units.Learn(g, out.Input, state)
	})
}

func apply(x dataset.Matrix, f func(g *graph.Graph, x *graph.Node) *graph.Node) []float32 {
	program := must(graph.Compile(func(g *graph.Graph) { g.Output("y", f(g, g.Input("x"))) }, map[string]int{"x": x.Cols}))
	return must(program.Run(dataset.Batch{"x": x}, graph.Step{})).Matrix("y").Data
}

func TestLayersComputeTheirFormula(t *testing.T) {
	l := must(layers.New(layers.Config{Name: "layer", Inputs: 3, Outputs: 2, Visible: layers.Softmax{}, Hidden: layers.Linear{}}))
	copy(l.Weights.Value.Data, []float32{1, 2, 3, 4, 5, 6})
	copy(l.Bias.Value.Data, []float32{10, 20})
	copy(l.VisibleBias.Value.Data, []float32{-1, -2, -3})
	counts, code := must(dataset.FromSlices([][]float32{{1, 0, 3}, {0, 0, 0}})), must(dataset.FromSlices([][]float32{{1, -2}}))
	for _, up := range []*layers.Dense{l, l.Tied("down").Untied("up")} {
		if got := apply(counts, up.Mean); !slices.Equal(got, []float32{26, 40, 10, 20}) {
			t.Errorf("%s gives %g", up.Name, got)
		}
	}
	for _, down := range []*layers.Dense{l.Tied("tied"), l.Untied("untied")} {
		got := apply(code, func(g *graph.Graph, x *graph.Node) *graph.Node { return down.Output(g, x).Input })
		if !slices.Equal(got, []float32{-4, -7, -10}) {
			t.Errorf("the %s layer gives %g", down.Name, got)
		}
	}
}

func TestInitsHaveTheirSpread(t *testing.T) {
	for name, c := range map[string]struct {
		init     layers.Init
		variance float64
	}{
		"default": {nil, 0.01}, "normal": {layers.Normal(2), 4}, "zero": {layers.Zero, 0},
		"uniform": {layers.Uniform, 1.0 / (3 * 100 * 100)}, "glorot": {layers.Glorot, 2.0 / 400},
	} {
		w := must(layers.New(layers.Config{Name: "layer", Inputs: 100, Outputs: 300, Init: c.init})).Weights.Value.Data
		mean, variance := 0.0, 0.0
		for _, value := range w {
			mean, variance = mean+float64(value)/float64(len(w)), variance+float64(value*value)/float64(len(w))
		}
		if math.Abs(mean) > 0.03*math.Sqrt(c.variance) || math.Abs(variance-c.variance) > 0.04*c.variance {
			t.Errorf("%s has the mean %g and the variance %g; expected 0 and %g", name, mean, variance, c.variance)
		}
	}
}

func TestBadLayersAreRefused(t *testing.T) {
	for want, c := range map[string]layers.Config{
		"needs a name":     {Inputs: 1, Outputs: 1},
		"0 outputs":        {Name: "a", Inputs: 1},
		"at most":          {Name: "a", Inputs: 1 << 20, Outputs: 1 << 20},
		"cannot be hidden": {Name: "a", Inputs: 2, Outputs: 2, Hidden: layers.Softmax{}},
	} {
		if _, err := layers.New(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; expected one with %q", err, want)
		}
	}
}

func TestValuesOutOfRangeAreRefusedWithTheColumn(t *testing.T) {
	conform(t, func(t *testing.T, u subject) {
		x := u.rows(3)
		l := must(layers.New(layers.Config{Name: "layer", Inputs: x.Cols, Outputs: 2, Visible: u.Units}))
		program := must(graph.Compile(func(g *graph.Graph) { g.Output("h", l.Mean(g, g.Input("x"))) }, map[string]int{"x": x.Cols}))
		x.Row(0)[slices.Index(x.Row(0), slices.Min(x.Row(0)))] = float32(math.Copysign(0, -1)) // is in range
		if err := program.Check(dataset.Batch{"x": x}, 0); err != nil {
			t.Fatal(err)
		}
		low, high := u.Range()
		for _, value := range []float64{low - 1e-6, high + 1e-6, math.NaN()} {
			for j := range x.Cols {
				bad := u.rows(3)
				bad.Row(1)[j] = float32(value)
				err := program.Check(dataset.Batch{"x": bad}, 10)
				if err == nil || !strings.Contains(err.Error(), "row 12") || !strings.Contains(err.Error(), fmt.Sprint("column ", j+1)) {
					t.Errorf("%g in column %d gives the error %v", value, j+1, err)
				}
			}
		}
	})
}
