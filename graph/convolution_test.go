package graph_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models"
)

// internal/kernel compares the arithmetic with plain float64 loops.
var oddWindows = []graph.Window{
	{Over: graph.Image{Height: 5, Width: 7, Channels: 2}, Kernel: 3, Padding: graph.Same},
	{Over: graph.Image{Height: 6, Width: 5, Channels: 3}, Kernel: 4, Stride: 2, Padding: graph.Same},
	{Over: graph.Image{Height: 7, Width: 6, Channels: 1}, Kernel: 2, Stride: 3},
	{Over: graph.Image{Height: 4, Width: 5, Channels: 2}, Kernel: 3, Stride: 2, Padding: 2},
	{Over: graph.Image{Height: 1, Width: 12, Channels: 3}, Kernel: 5, Stride: 3, Padding: 1},
}

// windowOps returns each op over a window, as a function of images.
func windowOps(w graph.Window) map[string]func(g *graph.Graph, x *graph.Node) *graph.Node {
	const filters = 3
	weights, b, c := randomParam("w", w.Patch().Size(), filters), randomParam("b", 1, filters), randomParam("c", 1, w.Over.Channels)
	up := func(g *graph.Graph, x *graph.Node) *graph.Node {
		return g.Activate(graph.Sigmoid, g.Convolve(w, x, g.Param(weights), g.Param(b)))
	}
	down := func(g *graph.Graph, x *graph.Node) *graph.Node {
		return g.Activate(graph.Sigmoid, g.ConvolveTransposed(w, up(g, x), g.Param(weights), g.Param(c)))
	}
	return map[string]func(*graph.Graph, *graph.Node) *graph.Node{
		"up": up, "down": down,
		"max":     func(g *graph.Graph, x *graph.Node) *graph.Node { return g.MaxPool(w, g.Activate(graph.Sigmoid, x)) },
		"average": func(g *graph.Graph, x *graph.Node) *graph.Node { return g.AveragePool(w, x) },
		"unpool":  func(g *graph.Graph, x *graph.Node) *graph.Node { return g.Unpool(w, g.MaxPool(w, x)) },
		"outer": func(g *graph.Graph, x *graph.Node) *graph.Node {
			return g.Convolve(w, x, g.Scale(g.OuterWindows(w, x, up(g, x)), 0.1), nil)
		},
	}
}

func TestWindowsHaveTheirGradients(t *testing.T) {
	for _, w := range oddWindows {
		for name, op := range windowOps(w) {
			t.Run(fmt.Sprint(name, w), func(t *testing.T) {
				x := graph.NewWeights("x", 2, w.Over.Size())
				for k := range x.Value.Data { // far enough apart that no greatest value changes its place
					x.Value.Data[k] = float32(k*37%181)/45 - 2
				}
				batch := dataset.Batch{dataset.Input: randomMatrix("x", 1, 1)}
				checkByFiniteDifferences(t, compile(t, func(g *graph.Graph) {
					y := op(g, g.Param(x))
					rows, cols := graph.Dims(y)
					g.Minimize(g.Add(g.Sum(g.Mul(y, g.ConstantMatrix(randomMatrix("weights", rows, cols)))), g.Sum(g.Input(dataset.Input))))
				}, batch), batch)
			})
		}
	}
}

func TestWindowsInONNXRuntime(t *testing.T) {
	const width = 90
	x, rows := randomMatrix("x", 3, width), make([][]string, 3)
	for k, value := range x.Data {
		rows[k/width] = append(rows[k/width], strconv.FormatFloat(float64(value), 'g', -1, 32))
	}
	var networks []models.Network
	for _, w := range oddWindows {
		ops := windowOps(w)
		ops["max′"] = func(g *graph.Graph, x *graph.Node) *graph.Node {
			return g.Derivative(func(x *graph.Node) *graph.Node { return g.Sum(g.Tanh(g.MaxPool(w, x))) }, x)
		}
		ops["pooled"] = func(g *graph.Graph, x *graph.Node) *graph.Node { // which compiling fuses
			return g.MaxPool(graph.Window{Over: w.Output(3), Kernel: 2, Stride: 2, Padding: graph.Same}, ops["up"](g, x))
		}
		ops["outer"] = func(g *graph.Graph, x *graph.Node) *graph.Node { // of rows that are the same in any batch
			images, responses := randomMatrix("images", 2, w.Over.Size()), randomMatrix("responses", 2, w.Output(3).Size())
			return g.Convolve(w, x, g.OuterWindows(w, g.ConstantMatrix(images), g.ConstantMatrix(responses)), nil)
		}
		for name, op := range ops {
			networks = append(networks, models.Network{Name: fmt.Sprint(name, w), Widths: map[string]int{dataset.Input: width}, Graph: func(g *graph.Graph) {
				g.Output("y", op(g, g.Columns(g.Input(dataset.Input), 0, w.Over.Size())))
			}})
		}
	}
	for i, got := range inONNXRuntime(t, networks, rows) {
		expectClose(t, networks[i].Name, got, must(must(models.Define(networks[i])).Apply("y", dataset.Set{dataset.Input: x})).Data, 5e-5)
	}
}

func TestActivationsFuseIntoWindows(t *testing.T) {
	w := oddWindows[0]
	weights, batch := randomParam("w", w.Patch().Size(), w.Over.Channels), dataset.Batch{dataset.Input: randomMatrix("x", 2, w.Over.Size())}
	nodes := must(compile(t, func(g *graph.Graph) {
		g.Minimize(g.Sum(g.MaxPool(w, g.Activate(graph.Rectify, g.Convolve(w, g.Input(dataset.Input), g.Param(weights), nil)))))
	}, batch).Describe(2))
	for _, want := range []string{"rectify(conv 3×3)", "max pool′ 3×3 ⊙ rectify′"} {
		if !slices.ContainsFunc(nodes, func(n graph.NodeInfo) bool { return n.Name == want }) {
			t.Errorf("no node is %q", want)
		}
	}
}

// An output forces the responses into memory, and so takes the kernels that are compared with plain loops.
func TestFusedPoolingChangesNoResult(t *testing.T) {
	w := graph.Window{Over: graph.Image{Height: 31, Width: 33, Channels: 2}, Kernel: 3, Padding: graph.Same}
	x, weights, bias := randomParam("x", 3, w.Over.Size()), randomParam("w", w.Patch().Size(), 11), randomParam("b", 1, 11)
	for _, pool := range []graph.Window{{Kernel: 2, Stride: 2}, {Kernel: 3, Stride: 2, Padding: 1}, {Kernel: 2, Stride: 3, Padding: graph.Same}} {
		pool.Over = w.Output(11)
		var found [2]map[string][]float32
		for i := range found {
			batch := dataset.Batch{dataset.Input: randomMatrix("x", 1, 1)}
			found[i] = map[string][]float32{"x": make([]float32, len(x.Value.Data)), "w": make([]float32, len(weights.Value.Data)), "b": make([]float32, 11)}
			results := must(compile(t, func(g *graph.Graph) {
				h := g.Activate(graph.Rectify, g.Convolve(w, g.Param(x), g.Param(weights), g.Param(bias)))
				if i == 1 {
					g.Output("responses", h)
				}
				y := g.MaxPool(pool, h)
				g.Output("y", y)
				g.Minimize(g.Add(g.Sum(g.Sin(y)), g.Sum(g.Input(dataset.Input))))
			}, batch).Run(batch, graph.Step{Update: func(p *graph.Param, offset int, d []float32) { copy(found[i][p.Name][offset:], d) }}))
			found[i]["y"] = results.Matrix("y").Data
		}
		for name, want := range found[1] {
			expectClose(t, fmt.Sprint(name, pool), found[0][name], want, 1e-3)
		}
	}
}

func TestBadWindowsAreRefused(t *testing.T) {
	over := graph.Image{Height: 4, Width: 5, Channels: 1}
	for want, w := range map[string]graph.Window{
		"a kernel of 5 does not fit into 4 x 5":  {Over: over, Kernel: 5},
		"the padding is 3; expected from 0 to 2": {Over: over, Kernel: 3, Padding: 3},
		"the kernel is 0":                        {Over: over},
		"the stride -1":                          {Over: over, Kernel: 2, Stride: -1, Padding: graph.Same},
		"at least one pixel":                     {Kernel: 2},
		"4×4×1 = 16 values, but got":             {Over: graph.Image{Height: 4, Width: 4, Channels: 1}, Kernel: 2},
	} {
		_, err := graph.Compile(func(g *graph.Graph) { g.Output("y", g.MaxPool(w, g.Input(dataset.Input))) }, map[string]int{dataset.Input: 20})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", w, err, want)
		}
	}
}
