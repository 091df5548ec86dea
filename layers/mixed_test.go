package layers_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

const tableName = "mixed(2 learned-gaussian, 3 categorical, 1 binary)"

func TestMixedUnitsComeBackFromTheirName(t *testing.T) {
	if name := must(layers.Named(tableName)).Name(); name != tableName {
		t.Errorf("the name is %q", name)
	}
	for name, want := range map[string]string{
		"mixed()": "expected a size and a type", "mixed(6 mixed(6 binary))": "expected a size", "mixed(6 octal)": "is not one of",
		"mixed(5 binary)": "add up to 5", "mixed(7 binary, -1 binary)": "at least 1 unit", "mixed(6 softmax)": "cannot be a part",
		"mixed(6 rectified)": "cannot model data", "mixed(5 binary, 1 categorical)": "part 2",
	} {
		units, err := layers.Named(name)
		if err == nil {
			_, err = layers.New(layers.Config{Name: "l", Inputs: 6, Outputs: 2, Visible: units})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v; expected one with %q", name, err, want)
		}
	}
}

func TestCostsLeaveMissingEntriesOut(t *testing.T) {
	l := must(layers.New(layers.Config{Name: "l", Inputs: 6, Outputs: 2, Visible: must(layers.Named(tableName))}))
	a, x := l.VisibleBias, []float32{1, -2, 0, 1, 0, 1}
	copy(a.Value.Data, []float32{0.5, -1, 0, 1, 2, -0.5})
	copy(l.Params()[3].Value.Data, []float32{0, float32(math.Log(0.5))})
	softmax, half := 1+math.E+math.E*math.E, math.Log(2*math.Pi)/2
	// The second column has σ = 1/2, so its mean is −1/2 and its state −4.
	entropies := []float64{0.125 + half, 4.5 + half + math.Log(0.5), 0, math.Log(softmax) - 1, 0, math.Log1p(math.Exp(0.5))}
	residuals := []float64{-0.5, 3, 1 / softmax, math.E/softmax - 1, math.E * math.E / softmax, 1/(1+math.Exp(0.5)) - 1}
	for _, missing := range [][]float32{{0, 0, 0, 0, 0, 0}, {1, 0, 0, 0, 0, 1}, {0, 1, 1, 1, 1, 0}, {1, 1, 1, 1, 1, 1}} {
		program := must(graph.Compile(func(g *graph.Graph) {
			g.MarkMissing(g.Input("x"), g.Input("missing"))
			rows, _ := graph.Dims(g.Input("x"))
			out := layers.Respond(g, l.Visible, g.Repeat(g.Param(a), rows))
			g.Minimize(layers.CrossEntropy().Report(g, out, g.Input("x")))
			layers.SquaredError().Report(g, out, g.Input("x"))
		}, map[string]int{"x": 6, "missing": 6}))
		var gradient []float32
		results := must(program.Run(dataset.Batch{"x": {Rows: 1, Cols: 6, Data: x}, "missing": {Rows: 1, Cols: 6, Data: missing}},
			graph.Step{Update: func(_ *graph.Param, _ int, d []float32) { gradient = slices.Clone(d) }}))
		want := map[string]float64{"cross_entropy": 0, "squared_error": 0}
		for j, absent := range missing {
			kept, deviation := float64(1-absent), math.Exp(float64(l.Params()[3].Value.Data[j]))
			want["cross_entropy"] += kept * entropies[j]
			want["squared_error"] += kept * residuals[j] * residuals[j] * deviation * deviation
			if !(math.Abs(float64(gradient[j])-kept*residuals[j]) < 1e-5) {
				t.Errorf("missing %v: the gradient of unit %d is %g; expected %g", missing, j+1, gradient[j], kept*residuals[j])
			}
		}
		for name, value := range want {
			if got := results.Metric(name); !(math.Abs(got-value) < 1e-5) {
				t.Errorf("missing %v: the %s is %g; expected %g", missing, name, got, value)
			}
		}
	}
}

func TestBiasForInvertsTheMean(t *testing.T) {
	conform(t, func(t *testing.T, u subject) {
		want := u.mean(u.inputs)
		got := u.mean(layers.BiasFor(u.Units, want, 0))
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
			t.Errorf("the means are %g; expected %g", got, want)
		}
	})
	if got := layers.BiasFor(layers.Binary{}, []float32{0}, 0.02)[0]; !(math.Abs(float64(got)+math.Log(99)) < 1e-3) {
		t.Errorf("a unit that is never on has the bias %g; expected −log 99", got)
	}
}
