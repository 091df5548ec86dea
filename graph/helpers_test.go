package graph_test

import (
	"math"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

func randomMatrix(name string, rows, cols int) graph.Matrix {
	m := dataset.NewMatrix(rows, cols)
	graph.Noise(7).Named(name).Normal(m.Data)
	return m
}

func randomParam(name string, rows, cols int) *graph.Param {
	return &graph.Param{Name: name, Value: randomMatrix(name, rows, cols)}
}

func compile(t *testing.T, define graph.Definition, batch dataset.Batch) *graph.Program {
	t.Helper()
	program, err := graph.Compile(define, widthsOf(batch))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func widthsOf(batch dataset.Batch) map[string]int {
	widths := map[string]int{}
	for name, m := range batch {
		widths[name] = m.Cols
	}
	return widths
}

// gradient returns the cost and the direction of every trained parameter.
func gradient(t *testing.T, program *graph.Program, batch dataset.Batch) (float64, map[*graph.Param][]float32) {
	t.Helper()
	directions := map[*graph.Param][]float32{}
	for _, p := range program.Trained() {
		directions[p] = make([]float32, len(p.Value.Data))
	}
	results, err := program.Run(batch, graph.Step{Update: func(p *graph.Param, offset int, d []float32) {
		copy(directions[p][offset:], d)
	}})
	if err != nil {
		t.Fatal(err)
	}
	return results.Cost(), directions
}

func checkByFiniteDifferences(t *testing.T, program *graph.Program, batch dataset.Batch) {
	t.Helper()
	const h = 1.0 / 256
	_, directions := gradient(t, program, batch)
	if len(directions) == 0 {
		t.Fatal("nothing is trained")
	}
	for p, direction := range directions {
		for i, value := range p.Value.Data {
			p.Value.Data[i] = value + h
			above, _ := gradient(t, program, batch)
			p.Value.Data[i] = value - h
			below, _ := gradient(t, program, batch)
			p.Value.Data[i] = value
			if want := (above - below) / (2 * h); !near(float64(direction[i]), want, 5e-3) {
				t.Errorf("%s[%d]: gradient %g, finite differences %g", p.Name, i, direction[i], want)
			}
		}
	}
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}
