package graph_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

func valueOf(t *testing.T, x graph.Matrix, f func(g *graph.Graph, x *graph.Node) *graph.Node) graph.Matrix {
	t.Helper()
	batch := dataset.Batch{"x": x}
	return must(compile(t, func(g *graph.Graph) { g.Output("y", f(g, g.Input("x"))) }, batch).Run(batch, graph.Step{})).Matrix("y")
}

type function struct {
	build func(g *graph.Graph, x *graph.Node) *graph.Node
	want  func(x float64) float64
}

func power(p float64) function {
	return function{func(g *graph.Graph, x *graph.Node) *graph.Node { return g.Pow(x, p) }, func(x float64) float64 { return math.Pow(x, p) }}
}

// everywhere has the functions that are finite and moderate for any input.
var everywhere = map[string]function{
	"tanh":     {(*graph.Graph).Tanh, math.Tanh},
	"GELU":     {(*graph.Graph).GELU, func(x float64) float64 { return x * (1 + math.Erf(x/math.Sqrt2)) / 2 }},
	"SiLU":     {(*graph.Graph).SiLU, func(x float64) float64 { return x / (1 + math.Exp(-x)) }},
	"softplus": {(*graph.Graph).Softplus, func(x float64) float64 { return math.Log1p(math.Exp(x)) }},
	"abs":      {(*graph.Graph).Abs, math.Abs},
	"sin":      {(*graph.Graph).Sin, math.Sin},
	"cos":      {(*graph.Graph).Cos, math.Cos},
	"leaky":    {func(g *graph.Graph, x *graph.Node) *graph.Node { return g.LeakyRectify(x, 0.2) }, func(x float64) float64 { return max(x, 0.2*x) }},
	"clip":     {func(g *graph.Graph, x *graph.Node) *graph.Node { return g.Clip(x, math.Inf(-1), 1) }, func(x float64) float64 { return min(x, 1) }},
}

func TestFunctionsAgreeWithMath(t *testing.T) {
	all := map[string]function{"log": {(*graph.Graph).Log, math.Log}, "sqrt": {(*graph.Graph).Sqrt, math.Sqrt}}
	maps.Copy(all, everywhere)
	for _, p := range []float64{0, 1, 2, 7, -3, 0.5, -0.5, 1.7} {
		all[fmt.Sprint("power ", p)] = power(p)
	}
	x := graph.Matrix{Rows: 2, Cols: 5, Data: []float32{-30, -2, -0.3, 0, 1e-4, 0.3, 1, 2, 9, 30}}
	for name, f := range all {
		for i, got := range valueOf(t, x, f.build).Data {
			if want := f.want(float64(x.Data[i])); !near(float64(got), want, 2e-6) && fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s of %g is %g, want %g", name, x.Data[i], got, want)
			}
		}
	}
}

// The widths put the ends of strips and of threads' shares inside rows.
func TestRandomChainsFuseIntoOnePassAndKeepTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := slices.Sorted(maps.Keys(everywhere))
	for trial := range 30 {
		rows, cols := 1+random.IntN(70), []int{1, 3, 100, 1500}[trial%4]
		batch := dataset.Batch{"x": randomMatrix("x", rows, cols), "column": randomMatrix("column", rows, 1)}
		row := randomMatrix("row", 1, cols)
		type link struct {
			f    function
			a, b int
		}
		links := make([]link, 8)
		for i := range links {
			links[i] = link{everywhere[names[random.IntN(len(names))]], random.IntN(i + 3), random.IntN(i + 3)}
		}
		program := compile(t, func(g *graph.Graph) {
			x := g.Input("x")
			rows, _ := graph.Dims(x)
			values := []*graph.Node{x, g.Broadcast(g.Input("column"), rows, cols), g.Repeat(g.ConstantMatrix(row), rows)}
			for _, l := range links {
				values = append(values, l.f.build(g, g.Sub(g.Mul(g.Tanh(values[l.a]), values[len(values)-1]), g.Div(values[l.b], g.Constant(2)))))
			}
			g.Output("y", g.Add(x, values[len(values)-1]))
		}, batch)
		for k, got := range must(program.Run(batch, graph.Step{})).Matrix("y").Data {
			values := []float64{float64(batch["x"].Data[k]), float64(batch["column"].Data[k/cols]), float64(row.Data[k%cols])}
			for _, l := range links {
				values = append(values, l.f.want(math.Tanh(values[l.a])*values[len(values)-1]-values[l.b]/2))
			}
			if want := values[0] + values[len(values)-1]; !near(float64(got), want, 2e-5) {
				t.Fatalf("trial %d, element %d: got %g, want %g", trial, k, got, want)
			}
		}
		if ops := slices.DeleteFunc(must(program.Describe(rows)), func(n graph.NodeInfo) bool { return n.Kind != graph.KindOp }); len(ops) != 1 {
			t.Fatalf("trial %d runs %d ops", trial, len(ops))
		}
	}
}

func TestRowOps(t *testing.T) {
	x := graph.Matrix{Rows: 2, Cols: 2, Data: []float32{1000, 1001, 2, 0}}
	e := float32(math.E)
	table := graph.Matrix{Rows: 3, Cols: 2, Data: []float32{1, 2, 3, 4, 5, 6}}
	expectClose(t, "softmax", valueOf(t, x, (*graph.Graph).Softmax).Data, []float32{1 / (1 + e), e / (1 + e), e * e / (e*e + 1), 1 / (e*e + 1)}, 1e-6)
	expectClose(t, "log-sum-exp", valueOf(t, x, (*graph.Graph).LogSumExp).Data, []float32{1001.3132617, 2.126928}, 1e-6)
	expectClose(t, "layer norm", valueOf(t, x, func(g *graph.Graph, x *graph.Node) *graph.Node {
		return g.LayerNorm(x, g.Constant(2, 3), g.Constant(10, 20))
	}).Data, []float32{8, 23, 12, 17}, 1e-5)
	expectClose(t, "lookup", valueOf(t, x.Slice(1, 2), func(g *graph.Graph, x *graph.Node) *graph.Node {
		return g.Lookup(g.ConstantMatrix(table), x)
	}).Data, []float32{5, 6, 1, 2}, 0)
	for _, id := range []float32{3, -1, 0.5} {
		batch := dataset.Batch{"x": {Rows: 2, Cols: 1, Data: []float32{0, id}}}
		_, err := compile(t, func(g *graph.Graph) { g.Output("y", g.Lookup(g.ConstantMatrix(table), g.Input("x"))) }, batch).Run(batch, graph.Step{FirstRow: 10})
		expectError(t, err, fmt.Sprintf("row 12 has the id %g", id))
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestNoiseHasItsMoments(t *testing.T) {
	for name, c := range map[string]struct {
		draw         func(*graph.Graph, *graph.Node) *graph.Node
		mean, square float64
	}{"normal": {(*graph.Graph).Normal, 0, 1}, "uniform": {(*graph.Graph).Uniform, 0.5, 1.0 / 3}} {
		var mean, square float64
		for _, value := range valueOf(t, dataset.NewMatrix(200, 200), c.draw).Data {
			mean, square = mean+float64(value)/40000, square+float64(value*value)/40000
		}
		if !near(mean, c.mean, 0.015) || !near(square, c.square, 0.015) {
			t.Errorf("%s noise has the mean %g and the mean square %g", name, mean, square)
		}
	}
}

func TestBatchNorm(t *testing.T) {
	mean, variance := graph.NewBias("mean", 1), graph.NewBias("variance", 1)
	mean.Statistic, variance.Statistic, variance.Value.Data[0], mean.Value.Data[0] = true, true, 4, 1
	w := &graph.Param{Name: "w", Value: graph.Matrix{Rows: 1, Cols: 1, Data: []float32{1}}}
	batch := dataset.Batch{"x": {Rows: 3, Cols: 1, Data: []float32{0, 3, 6}}}
	define := func(g *graph.Graph) {
		y := g.BatchNorm(g.Tanh(g.Scale(g.Affine(g.Input("x"), g.Param(w), nil), 0.3)), g.Constant(2), nil, mean, variance)
		g.Minimize(g.Mean(g.Pow(y, 3)))
	}
	must(0, graph.CheckGradients(define, batch))

	program := compile(t, func(g *graph.Graph) { g.Output("y", g.BatchNorm(g.Input("x"), nil, nil, mean, variance)) }, batch)
	expectClose(t, "applying", must(program.Run(batch, graph.Step{})).Matrix("y").Data, []float32{-0.5, 1, 2.5}, 1e-5)
	results := must(program.Run(batch, graph.Step{Update: func(p *graph.Param, _ int, d []float32) { p.Value.Data[0] -= d[0] }}))
	expectClose(t, "training", results.Matrix("y").Data, []float32{-1.224745, 0, 1.224745}, 1e-5)
	expectClose(t, "the statistics", slices.Concat(mean.Value.Data, variance.Value.Data), []float32{0.9*1 + 0.1*3, 0.9*4 + 0.1*9}, 1e-6)
}

func TestCheckGradientsFindsAWrongOne(t *testing.T) {
	w, v := randomParam("w", 30, 40), randomParam("v", 40, 1)
	before, batch := slices.Clone(w.Value.Data), dataset.Batch{"x": randomMatrix("x", 8, 30)}
	for factor, want := range map[float64]string{2: "", 2.2: "w: ", 0: "w: ", -2: "w: "} {
		err := graph.CheckGradients(func(g *graph.Graph) {
			a := g.Scale(g.Affine(g.Input("x"), g.Param(w), nil), 0.2)
			op := graph.Op{Name: "double", Rows: first(graph.Dims(a)), Cols: 40, Run: func(out graph.Matrix, in []graph.Matrix, _ graph.Draws) {
				for k, x := range in[0].Data {
					out.Data[k] = 2 * x
				}
			}}
			if factor != 0 {
				op.Gradients = []graph.Gradient{func(_, grad *graph.Node) *graph.Node { return g.Scale(grad, factor) }}
			}
			g.Minimize(g.Mean(g.Abs(g.Affine(g.Activate(graph.Rectify, g.Apply(op, a)), g.Param(v), nil))))
		}, batch)
		if want != "" {
			expectError(t, err, want)
		} else if err != nil {
			t.Error(err)
		}
	}
	if !slices.Equal(w.Value.Data, before) {
		t.Error("the check changed the weights")
	}
	expectError(t, graph.CheckGradients(func(g *graph.Graph) {
		g.Minimize(g.Shift(g.Mean(g.Scale(g.Affine(g.Input("x"), g.Param(w), nil), 1e-9)), 1e6))
	}, batch), "too little")
}

func TestRunAllServesWhereTheTapeIsOutOfReach(t *testing.T) {
	graph.HideTape(t)
	t.Run("updates", TestUpdatesRunAfterTheLastReader)
	t.Run("values", TestNetworkAgreesWithStockGorgoniaInFloat64)
	t.Run("errors", TestAnOpsPanicBecomesItsError)
}

func TestBatchNormUsedManyTimesMovesATenthOfTheWay(t *testing.T) {
	mean, variance := graph.NewBias("mean", 1), graph.NewBias("variance", 1)
	mean.Statistic, variance.Statistic, variance.Value.Data[0] = true, true, 20
	batch := dataset.Batch{"x": {Rows: 3, Cols: 1, Data: []float32{0, 3, 6}}}
	program := compile(t, func(g *graph.Graph) {
		for step := range 25 { // the means 3 to 27, each with the variance 9
			g.Report("y", g.Mean(g.BatchNorm(g.Shift(g.Input("x"), float64(step)), nil, nil, mean, variance)))
		}
	}, batch)
	must(program.Run(batch, graph.Step{Update: func(p *graph.Param, _ int, d []float32) { p.Value.Data[0] -= d[0] }}))
	expectClose(t, "the statistics", slices.Concat(mean.Value.Data, variance.Value.Data), []float32{0.1 * 15, 0.9*20 + 0.1*9}, 1e-5)
}

// Where the cost saturates, large steps agree on a slope near 0. It is 800.
func TestCheckGradientsIsNotMisledByLargeSteps(t *testing.T) {
	w := graph.NewWeights("w", 1, 1)
	if err := graph.CheckGradients(func(g *graph.Graph) {
		g.Minimize(g.Mean(g.Tanh(g.Affine(g.Input("x"), g.Param(w), nil))))
	}, dataset.Batch{"x": {Rows: 1, Cols: 1, Data: []float32{800}}}); err != nil {
		t.Error(err)
	}
}
