package graph_test

import (
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

func TestEveryOpAgreesWithFiniteDifferences(t *testing.T) {
	type node = *graph.Node
	type operands struct{ a, b, square, row, column node }
	ops := map[string]func(g *graph.Graph, o operands) node{
		"affine":        func(g *graph.Graph, o operands) node { return g.Affine(o.a, o.square, o.row) },
		"transposed":    func(g *graph.Graph, o operands) node { return g.AffineTransposed(o.a, o.square, o.row) },
		"outer":         func(g *graph.Graph, o operands) node { return g.Affine(o.a, g.Outer(o.a, o.b), nil) },
		"sigmoid":       func(g *graph.Graph, o operands) node { return g.Activate(graph.Sigmoid, o.a) },
		"rectify":       func(g *graph.Graph, o operands) node { return g.Activate(graph.Rectify, o.a) },
		"add":           func(g *graph.Graph, o operands) node { return g.Add(o.a, o.b) },
		"add to itself": func(g *graph.Graph, o operands) node { return g.Add(o.a, o.a) },
		"sub":           func(g *graph.Graph, o operands) node { return g.Sub(o.a, o.b) },
		"mul":           func(g *graph.Graph, o operands) node { return g.Mul(o.a, o.b) },
		"square":        func(g *graph.Graph, o operands) node { return g.Mul(o.a, o.a) },
		"exp":           func(g *graph.Graph, o operands) node { return g.Exp(o.a) },
		"scale rows":    func(g *graph.Graph, o operands) node { return g.ScaleRows(o.a, o.column) },
		"sum columns":   func(g *graph.Graph, o operands) node { return g.ScaleRows(o.b, g.SumColumns(o.a)) },
		"sum rows":      func(g *graph.Graph, o operands) node { return g.Repeat(g.SumRows(o.a), 3) },
		"squared error": func(g *graph.Graph, o operands) node { return g.ScaleRows(o.a, g.SquaredError(o.a, o.b)) },
		"residual":      func(g *graph.Graph, o operands) node { return g.Residual(o.a, o.b, o.column) },
		"columns":       func(g *graph.Graph, o operands) node { return g.Columns(g.Concat(o.a, o.b), 2, 6) },
		"dropout":       func(g *graph.Graph, o operands) node { return g.Dropout(o.a, 0.3) },
		"fused chain": func(g *graph.Graph, o operands) node {
			both := g.Sub(g.Affine(o.a, o.square, nil), g.AffineTransposed(o.b, o.square, nil))
			return g.Affine(g.Activate(graph.Sigmoid, both), o.square, o.row)
		},
		"stock ops": func(g *graph.Graph, o operands) node {
			h := g.Affine(o.a, o.square, o.row)
			return g.Add(g.Check(gorgonia.HadamardProd(g.Check(gorgonia.Tanh(h)), o.b)), h)
		},
		"stock reshape": func(g *graph.Graph, o operands) node {
			h := g.Add(o.a, o.b)
			flat := g.Check(gorgonia.Square(g.Check(gorgonia.Reshape(h, tensor.Shape{2, 6}))))
			return g.Add(g.Check(gorgonia.Reshape(flat, tensor.Shape{3, 4})), h)
		},
	}
	for name, op := range ops {
		t.Run(name, func(t *testing.T) {
			a, b := randomParam("a", 3, 4), randomParam("b", 3, 4)
			square, row, column := randomParam("square", 4, 4), randomParam("row", 1, 4), randomParam("column", 3, 1)
			batch := dataset.Batch{"mix": randomMatrix("mix", 3, 4)}
			checkByFiniteDifferences(t, compile(t, func(g *graph.Graph) {
				out := op(g, operands{g.Param(a), g.Param(b), g.Param(square), g.Param(row), g.Param(column)})
				g.Minimize(g.Sum(g.Mul(g.SumRows(g.Mul(out, out)), g.Scale(g.SumRows(g.Input("mix")), 0.05))))
			}, batch), batch)
		})
	}
}

func TestMeanWeighsRows(t *testing.T) {
	w := &graph.Param{Name: "w", Value: graph.Matrix{Rows: 1, Cols: 1, Data: []float32{2}}}
	batch := dataset.Batch{
		dataset.Input:  {Rows: 2, Cols: 1, Data: []float32{1, 10}},
		dataset.Weight: {Rows: 2, Cols: 1, Data: []float32{1.5, 0.5}},
	}
	program := compile(t, func(g *graph.Graph) { g.Minimize(g.Mean(g.Affine(g.Input(dataset.Input), g.Param(w), nil))) }, batch)
	if cost, directions := gradient(t, program, batch); cost != 6.5 || directions[w][0] != 3.25 {
		t.Errorf("cost %g and gradient %g, want 6.5 and 3.25", cost, directions[w][0])
	}
}

// A tied autoencoder with a skip connection has every kind of shared node.
func TestNetworkAgreesWithStockGorgoniaInFloat64(t *testing.T) {
	const rows, inputs, hidden = 7, 19, 11
	w, v, b := randomParam("w", inputs, hidden), randomParam("v", hidden, hidden), randomParam("b", 1, hidden)
	batch := dataset.Batch{dataset.Input: randomMatrix("x", rows, inputs)}
	cost, directions := gradient(t, compile(t, func(g *graph.Graph) {
		x := g.Input(dataset.Input)
		h := g.Activate(graph.Sigmoid, g.Affine(x, g.Param(w), g.Param(b)))
		top := g.Add(g.Activate(graph.Sigmoid, g.Affine(h, g.Param(v), nil)), h)
		g.Minimize(g.Mean(g.SquaredError(g.AffineTransposed(top, g.Param(w), nil), x)))
	}, batch), batch)

	stock, must := gorgonia.NewGraph(), gorgonia.Must
	leaf := func(name string, m graph.Matrix) *gorgonia.Node {
		values := make([]float64, len(m.Data))
		for i, value := range m.Data {
			values[i] = float64(value)
		}
		return gorgonia.NodeFromAny(stock, tensor.New(tensor.WithShape(m.Dims()), tensor.WithBacking(values)), gorgonia.WithName(name))
	}
	x, nodes := leaf("x", batch[dataset.Input]), gorgonia.Nodes{leaf("w", w.Value), leaf("v", v.Value), leaf("b", b.Value)}
	h := must(gorgonia.Sigmoid(must(gorgonia.BroadcastAdd(must(gorgonia.Mul(x, nodes[0])), nodes[2], nil, []byte{0}))))
	top := must(gorgonia.Add(must(gorgonia.Sigmoid(must(gorgonia.Mul(h, nodes[1])))), h))
	residual := must(gorgonia.Sub(must(gorgonia.Mul(top, must(gorgonia.Transpose(nodes[0])))), x))
	total := must(gorgonia.Sum(must(gorgonia.Square(residual))))
	var stockCost gorgonia.Value
	gorgonia.Read(total, &stockCost)
	grads, err := gorgonia.Grad(total, nodes...)
	if err != nil {
		t.Fatal(err)
	}
	if err := gorgonia.NewTapeMachine(stock).RunAll(); err != nil {
		t.Fatal(err)
	}
	if want := stockCost.Data().(float64) / rows; !near(cost, want, 1e-5) {
		t.Errorf("cost %g, want %g", cost, want)
	}
	for k, p := range []*graph.Param{w, v, b} {
		for i, want := range grads[k].Value().Data().([]float64) {
			if got := float64(directions[p][i]); !near(got, want/rows, 1e-4) {
				t.Fatalf("%s[%d]: gradient %g, want %g", p.Name, i, got, want/rows)
			}
		}
	}
}

func TestUpdatesRunAfterTheLastReader(t *testing.T) {
	w, v := randomParam("w", 5, 5), randomParam("v", 5, 5)
	batch := dataset.Batch{dataset.Input: randomMatrix("x", 4, 5)}
	program := compile(t, func(g *graph.Graph) {
		h := g.Activate(graph.Sigmoid, g.Affine(g.Input(dataset.Input), g.Param(w), nil))
		out := g.AffineTransposed(g.Affine(h, g.Affine(g.Param(v), g.Param(w), nil), nil), g.Param(w), nil)
		g.Minimize(g.Mean(g.SquaredError(out, h)))
		g.Descend(v, g.Param(w))
	}, batch)
	_, want := gradient(t, program, batch)
	if _, err := program.Run(batch, graph.Step{Update: func(p *graph.Param, offset int, d []float32) {
		copy(p.Value.Data[offset:], d)
	}}); err != nil {
		t.Fatal(err)
	}
	for p, direction := range want {
		for i := range direction {
			if p.Value.Data[i] != direction[i] {
				t.Fatalf("%s[%d] got the direction %g while weights changed, and %g while they stood", p.Name, i, p.Value.Data[i], direction[i])
			}
		}
	}
}
