package graph_test

import (
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

type node = *G.Node

// A stockUse applies a stock function to operands of some shapes, whose values lie between 0.2 and 0.9.
type stockUse struct {
	name   string
	shapes []tensor.Shape
	build  func(in ...node) (node, error)
}

var (
	vector, matrix, cube, images = tensor.Shape{4}, tensor.Shape{3, 4}, tensor.Shape{2, 3, 4}, tensor.Shape{2, 2, 4, 4}
	none, ones2, twos            = []int{0, 0}, []int{1, 1}, []int{2, 2}
)

func one(name string, shape tensor.Shape, f func(x node) (node, error)) stockUse {
	return stockUse{name, []tensor.Shape{shape}, func(in ...node) (node, error) { return f(in[0]) }}
}

func two(name string, a, b tensor.Shape, f func(a, b node) (node, error)) stockUse {
	return stockUse{name, []tensor.Shape{a, b}, func(in ...node) (node, error) { return f(in[0], in[1]) }}
}

func scalar(value float32) node { return G.NewConstant(value) }

// centred applies f to values on both sides of 0.
func centred(f func(x node) (node, error)) func(x node) (node, error) {
	return func(x node) (node, error) { return f(G.Must(G.Sub(x, scalar(0.553)))) }
}

var stockFunctions = map[string]func(x node) (node, error){
	"Abs": centred(G.Abs), "Sin": G.Sin, "Cos": G.Cos, "Exp": G.Exp, "Log": G.Log, "Log2": G.Log2, "Neg": G.Neg, "Square": G.Square, "Sqrt": G.Sqrt,
	"Inverse": G.Inverse, "InverseSqrt": G.InverseSqrt, "Cube": centred(G.Cube), "Tanh": G.Tanh, "Sigmoid": G.Sigmoid, "Log1p": G.Log1p, "Expm1": G.Expm1,
	"Softplus": G.Softplus, "Rectify": centred(G.Rectify), "Mish": centred(G.Mish), "Ravel": G.Ravel,
	"LeakyRelu": centred(func(x node) (node, error) { return G.LeakyRelu(x, 0.1) }),
	"Sign":      centred(func(x node) (node, error) { return G.HadamardProd(x, G.Must(G.Sign(x))) }),
	"Pow":       func(x node) (node, error) { return G.Pow(x, scalar(2.5)) },
}

// twinned returns uses of every function that the table's ops take the place of.
func twinned() (uses []stockUse) {
	for name, f := range stockFunctions {
		uses = append(uses, one(name, matrix, f))
	}
	for name, f := range map[string]func(a, b node) (node, error){
		"Add": G.Add, "Sub": G.Sub, "HadamardProd": G.HadamardProd, "HadamardDiv": G.HadamardDiv,
	} {
		uses = append(uses, two(name, cube, cube, f), two(name+" of a scalar", tensor.Shape{}, matrix, f), two(name+" with a scalar", vector, tensor.Shape{}, f))
	}
	for name, f := range map[string]func(a, b node, same bool) (node, error){"Lt": G.Lt, "Gt": G.Gt, "Lte": G.Lte, "Gte": G.Gte, "Eq": G.Eq, "Ne": G.Ne} {
		uses = append(uses, two(name, matrix, matrix, func(a, b node) (node, error) {
			return G.HadamardProd(G.Must(G.Add(G.Must(f(a, b, true)), G.Must(f(a, a, true)))), G.Must(G.Add(a, b)))
		}))
	}
	for _, shape := range []tensor.Shape{vector, matrix, cube} {
		uses = append(uses, one("Sum", shape, func(x node) (node, error) { return G.Sum(x) }), one("Mean", shape, func(x node) (node, error) { return G.Mean(x) }),
			one("Max", shape, func(x node) (node, error) { return G.Max(x) }), one("SoftMax", shape, func(x node) (node, error) { return G.SoftMax(x) }))
		for axis := range shape {
			at := func(name string, f func(x node, axis ...int) (node, error)) stockUse {
				return one(fmt.Sprint(name, " along ", axis), shape, func(x node) (node, error) { return f(x, axis) })
			}
			cut := func(s tensor.Slice) func(node, ...int) (node, error) {
				return func(x node, _ ...int) (node, error) { return G.Slice(x, append(make([]tensor.Slice, axis), s)...) }
			}
			thin := shape.Clone()
			thin[axis] = 1
			uses = append(uses, at("Sum", G.Sum), at("Mean", G.Mean), at("Max", G.Max), at("SoftMax", G.SoftMax), at("LogSoftMax", G.LogSoftMax),
				at("Slice", cut(G.S(0, 2))), at("Slice of one", cut(G.S(1))),
				at("Norm", func(x node, _ ...int) (node, error) { return G.Norm(x, axis, 3) }),
				two(fmt.Sprint("Concat along ", axis), shape, shape, func(a, b node) (node, error) { return G.Concat(axis, a, b, a) }),
				two(fmt.Sprint("Broadcast along ", axis), shape, thin, func(a, b node) (node, error) { return G.BroadcastHadamardProd(a, b, nil, []byte{byte(axis)}) }))
		}
	}
	return append(uses,
		one("Sum along two", cube, func(x node) (node, error) { return G.Sum(x, 0, 2) }),
		one("Transpose", matrix, func(x node) (node, error) { return G.Transpose(x) }),
		one("Transpose", cube, func(x node) (node, error) { return G.Transpose(x) }),
		one("Transpose", images, func(x node) (node, error) { return G.Transpose(x, 0, 3, 1, 2) }),
		one("GlobalAveragePool2D", images, G.GlobalAveragePool2D),
		two("MinBetween", matrix, matrix, G.MinBetween), two("MaxBetween", matrix, matrix, G.MaxBetween), two("BinaryXent", matrix, matrix, G.BinaryXent),
		two("Mul", matrix, tensor.Shape{4, 2}, G.Mul), two("Mul", matrix, vector, G.Mul), two("Mul", vector, tensor.Shape{4, 2}, G.Mul), two("Mul", vector, vector, G.Mul),
		two("OuterProd", vector, tensor.Shape{3}, G.OuterProd),
	)
}

// others returns uses of every other differentiable function.
func others() []stockUse {
	integers := func(x node, shape tensor.Shape, values ...int) node {
		return G.NodeFromAny(x.Graph(), tensor.New(tensor.WithShape(shape...), tensor.WithBacking(values)), G.WithName(fmt.Sprint(values)))
	}
	return []stockUse{
		two("Pow", matrix, matrix, G.Pow),
		one("Ceil", matrix, func(x node) (node, error) { return G.HadamardProd(x, G.Must(G.Ceil(x))) }),
		one("Slice in steps", tensor.Shape{6, 4}, func(x node) (node, error) { return G.Slice(x, G.S(0, 6, 2)) }),
		one("Slice in steps", tensor.Shape{3, 6}, func(x node) (node, error) { return G.Slice(x, nil, G.S(1, 5, 2)) }),
		one("ByIndices", cube, func(x node) (node, error) { return G.ByIndices(x, integers(x, tensor.Shape{3}, 1, 0, 1), 0) }),
		one("ByIndices", vector, func(x node) (node, error) { return G.ByIndices(x, integers(x, tensor.Shape{3}, 1, 0, 1), 0) }),
		one("Sparsemax along 0", matrix, func(x node) (node, error) { return G.Sparsemax(G.Must(G.Mul(x, scalar(3))), 0) }),
		one("Sparsemax with zeros", matrix, func(x node) (node, error) { return G.Sparsemax(G.Must(G.Mul(x, scalar(5)))) }),
		one("Upsample2D", tensor.Shape{2, 3, 2, 3}, func(x node) (node, error) { return G.Upsample2D(x, 3) }),
		two("Tensordot", tensor.Shape{3, 2, 4}, tensor.Shape{5, 3, 2}, func(a, b node) (node, error) { return G.Tensordot([]int{0}, []int{1}, a, b) }),
		two("BatchedMatMul", tensor.Shape{2, 3, 2, 4}, tensor.Shape{2, 3, 4, 3}, func(a, b node) (node, error) { return G.BatchedMatMul(a, b) }),
		one("ConvType", matrix, func(x node) (node, error) {
			return G.ConvType(G.Must(G.ConvType(x, tensor.Float32, tensor.Int)), tensor.Int, tensor.Float32)
		}),
		one("LogSumExp", vector, func(x node) (node, error) { return G.LogSumExp(x, 0) }),
		one("LogSumExp", matrix, func(x node) (node, error) { return G.LogSumExp(x, 1) }),
		one("ByIndices", matrix, func(x node) (node, error) { return G.ByIndices(x, integers(x, tensor.Shape{3}, 2, 0, 2), 0) }),
		one("ByIndices along 1", matrix, func(x node) (node, error) { return G.ByIndices(x, integers(x, tensor.Shape{2}, 3, 0), 1) }),
		one("Sparsemax", matrix, func(x node) (node, error) { return G.Sparsemax(x) }),
		one("Sparsemax", vector, func(x node) (node, error) { return G.Sparsemax(x) }),
		one("Im2Col", images, func(x node) (node, error) { return G.Im2Col(x, twos, ones2, twos, ones2) }),
		two("Conv2d", images, tensor.Shape{3, 2, 2, 2}, func(x, w node) (node, error) { return G.Conv2d(x, w, twos, none, ones2, ones2) }),
		two("Conv2d", tensor.Shape{2, 2, 5, 7}, tensor.Shape{3, 2, 3, 2}, func(x, w node) (node, error) {
			return G.Conv2d(x, w, []int{3, 2}, []int{1, 0}, []int{1, 2}, []int{1, 2})
		}),
		two("Conv1d", tensor.Shape{2, 2, 1, 6}, tensor.Shape{3, 2, 1, 3}, func(x, w node) (node, error) { return G.Conv1d(x, w, 3, 1, 2, 1) }),
		one("MaxPool2D", images, func(x node) (node, error) { return G.MaxPool2D(x, twos, none, twos) }),
		one("MaxPool2D", tensor.Shape{2, 2, 5, 4}, func(x node) (node, error) { return G.MaxPool2D(x, []int{3, 2}, ones2, ones2) }),
		one("MaxPool1D", tensor.Shape{2, 2, 1, 6}, func(x node) (node, error) { return G.MaxPool1D(x, 2, 0, 2) }),
		one("AveragePool2D", images, func(x node) (node, error) { return G.AveragePool2D(x, twos, none, twos) }),
		one("Upsample2D", images, func(x node) (node, error) { return G.Upsample2D(x, 2) }),
		two("BatchedMatMul", cube, tensor.Shape{2, 4, 5}, func(a, b node) (node, error) { return G.BatchedMatMul(a, b) }),
		two("BatchedMatMul", cube, tensor.Shape{2, 5, 4}, func(a, b node) (node, error) { return G.BatchedMatMul(a, b, false, true) }),
		two("BatchedMatMul", cube, tensor.Shape{2, 3, 5}, func(a, b node) (node, error) { return G.BatchedMatMul(a, b, true, false) }),
		two("BatchedMatMul", cube, tensor.Shape{2, 5, 3}, func(a, b node) (node, error) { return G.BatchedMatMul(a, b, true, true) }),
		two("Tensordot", cube, tensor.Shape{4, 5}, func(a, b node) (node, error) { return G.Tensordot([]int{2}, []int{0}, a, b) }),
		two("Tensordot", cube, tensor.Shape{4, 3, 5}, func(a, b node) (node, error) { return G.Tensordot([]int{1, 2}, []int{1, 0}, a, b) }),
		two("GroupNorm", images, tensor.Shape{1, 2, 1, 1}, func(x, w node) (node, error) { return G.GroupNorm(x, w, w, 2, 2, 1e-5) }),
		two("GroupNorm", tensor.Shape{3, 6}, tensor.Shape{1, 6}, func(x, w node) (node, error) { return G.GroupNorm(x, w, w, 2, 6, 1e-5) }),
		one("CTCLoss", tensor.Shape{4, 2, 3}, func(x node) (node, error) {
			return G.CTCLoss(G.Must(G.LogSoftMax(x)), integers(x, tensor.Shape{2, 2}, 1, 2, 2, 1), integers(x, tensor.Shape{2}, 4, 4), integers(x, tensor.Shape{2}, 2, 2), G.ReductionSum)
		}),
	}
}

// values returns the i-th operand, in a shuffled order and with no two values close.
func (u stockUse) values(i int) []float32 {
	n := max(u.shapes[i].TotalSize(), 1)
	order := randomMatrix(fmt.Sprint(i), 1, n).Data
	sorted, values := slices.Sorted(slices.Values(order)), make([]float32, n)
	for k, key := range order {
		values[k] = 0.2 + 0.7*(float32(slices.Index(sorted, key))+0.5*float32(i))/float32(n)
	}
	return values
}

func (u stockUse) definition() (graph.Definition, []*graph.Param) {
	var params []*graph.Param
	for i := range u.shapes {
		params = append(params, &graph.Param{Name: fmt.Sprint("operand", i), Value: graph.Matrix{Rows: 1, Cols: len(u.values(i)), Data: u.values(i)}})
	}
	return func(g *graph.Graph) {
		var in []node
		for i, p := range params {
			in = append(in, graph.Reshape(g, g.Param(p), u.shapes[i]))
		}
		y := g.Check(u.build(in...))
		flat := graph.Reshape(g, y, tensor.Shape{1, max(y.Shape().TotalSize(), 1)})
		g.Output("y", g.Mul(g.Input("x"), g.Repeat(flat, first(graph.Dims(g.Input("x"))))))
		g.Minimize(g.Sum(g.Mul(flat, g.ConstantMatrix(randomMatrix("weights", 1, flat.Shape()[1])))))
	}, params
}

// inGorgonia returns what a plain tape machine computes, or nil if it fails.
func (u stockUse) inGorgonia() (result []float32) {
	g := G.NewGraph()
	var in []node
	for i, shape := range u.shapes {
		var value any = u.values(i)[0]
		if len(shape) > 0 {
			value = tensor.New(tensor.WithShape(shape...), tensor.WithBacking(u.values(i)))
		}
		in = append(in, G.NodeFromAny(g, value, G.WithName(fmt.Sprint("operand", i))))
	}
	var y G.Value
	G.Read(G.Must(u.build(in...)), &y)
	if G.NewTapeMachine(g).RunAll() != nil {
		return nil
	}
	if t, ok := y.(*tensor.Dense); ok {
		return t.Materialize().(*tensor.Dense).Float32s()
	}
	return []float32{y.Data().(float32)}
}

var unit = dataset.Batch{"x": {Rows: 1, Cols: 1, Data: []float32{1}}}

func TestTwinsGiveGorgoniasResultsAndTheRightGradients(t *testing.T) {
	for _, u := range twinned() {
		t.Run(fmt.Sprint(u.name, u.shapes), func(t *testing.T) {
			define, params := u.definition()
			if err := graph.CheckGradients(define, unit); err != nil {
				t.Fatal(err)
			}
			stored, _, err := graph.Unmarshal(must(graph.Marshal(define, widthsOf(unit), params)), params)
			if err != nil {
				t.Fatal(err)
			}
			expectClose(t, "the saved twin", must(compile(t, stored, unit).Run(unit, graph.Step{})).Matrix("y").Data, u.inGorgonia(), 1e-5)
		})
	}
}

func TestOtherStockOpsAreRightOrRefusedByName(t *testing.T) {
	log.SetOutput(io.Discard) // GroupNorm prints its gradient
	defer log.SetOutput(os.Stderr)
	for _, u := range others() {
		t.Run(fmt.Sprint(u.name, u.shapes), func(t *testing.T) {
			define, _ := u.definition()
			err := graph.CheckGradients(define, unit)
			if refused := slices.Contains([]string{"AveragePool2D", "ByIndices along 1", "ConvType", "CTCLoss", "LogSumExp", "Sparsemax along 0"}, u.name); !refused && err != nil {
				t.Error(err)
			} else if refused && !strings.Contains(fmt.Sprint(err), strings.Fields(u.name)[0]) {
				t.Errorf("got %v, want a refusal by name", err)
			}
		})
	}
}

func TestStockFormulasStayStable(t *testing.T) {
	batch := dataset.Batch{"x": {Rows: 1, Cols: 2, Data: []float32{-200, 1e-9}}}
	results := must(compile(t, func(g *graph.Graph) {
		x := g.Input("x")
		g.Output("log sigmoid", g.Check(G.Log(g.Check(G.Sigmoid(x)))))
		g.Output("softplus", g.Check(G.Log(g.Check(G.Add(scalar(1), g.Check(G.Exp(g.Abs(x))))))))
		g.Output("log1p", g.Scale(g.Check(G.Log1p(g.Abs(x))), 1e9))
		g.Output("expm1", g.Scale(g.Check(G.Expm1(x)), 1e9))
	}, batch).Run(batch, graph.Step{}))
	for name, want := range map[string][]float32{"softplus": {200, math.Ln2}, "log sigmoid": {-200, -math.Ln2}, "log1p": {float32(1e9 * math.Log(201)), 1}, "expm1": {-1e9, 1}} {
		expectClose(t, name, results.Matrix(name).Data, want, 1e-5)
	}
}

// gorgonia.Log frees a node 1 − p, and leaves the graph's index stale.
func TestTheEntropyInStockOps(t *testing.T) {
	p := &graph.Param{Name: "p", Value: graph.Matrix{Rows: 1, Cols: 2, Data: []float32{0.25, 0.5}}}
	define := func(g *graph.Graph) {
		q := g.Check(G.Sub(scalar(1), g.Param(p)))
		logQ, logP := g.Check(G.Log(q)), g.Check(G.Log(g.Param(p)))
		g.Minimize(g.Sum(g.Mul(g.Mean(g.Input("x")), g.Add(g.Check(G.HadamardProd(q, logQ)), g.Mul(g.Param(p), logP)))))
	}
	cost, _ := gradient(t, compile(t, define, unit), unit)
	if want := 0.25*math.Log(0.25) + 0.75*math.Log(0.75) + math.Log(0.5); !near(cost, want, 1e-6) {
		t.Errorf("the cost is %g, want %g", cost, want)
	}
	if err := graph.CheckGradients(define, unit); err != nil {
		t.Error(err)
	}
}
