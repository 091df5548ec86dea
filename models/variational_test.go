package models_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/rbmgraph"
)

// linearCodes is x = (2, 1)·z + noise of deviation 0.5, so x is normal with the covariance
// [4.25 2; 2 1.25]. Its encoder is off the true posterior: the mean is 0.3 x₁, and the variance 0.25.
func linearCodes(samples int) models.Network {
	net, set := new(layers.Bank), func(values ...float32) layers.Init {
		return func(w graph.Matrix, _ graph.Noise) { copy(w.Data, values) }
	}
	return models.Network{Name: "linear", Widths: map[string]int{dataset.Input: 2}, Graph: func(g *graph.Graph) {
		v := layers.Variational{
			Samples: samples, Deviation: net.Param(g, "deviation", 1, 2, set(0.5, 0.5)),
			Encode: func(x *graph.Node) (mean, logVariance *graph.Node) {
				return g.Affine(x, net.Param(g, "mean", 2, 1, set(0.3, 0)), nil),
					g.Shift(g.Affine(x, net.Param(g, "variance", 2, 1, layers.Zero), nil), math.Log(0.25))
			},
			Decode: func(z *graph.Node) layers.Output {
				return layers.Respond(g, layers.Gaussian{}, g.Affine(z, net.Param(g, "down", 1, 2, set(2, 1)), nil))
			},
		}
		x := g.Input(dataset.Input)
		if g.Has(dataset.Missing) {
			g.MarkMissing(x, g.Input(dataset.Missing))
		}
		v.Outputs(g, x)
		g.Minimize(v.Cost(g, x, x))
	}}
}

func throughFile(t *testing.T, n models.Network) *models.Model {
	t.Helper()
	var file bytes.Buffer
	if err := must(models.Define(n)).Write(&file); err != nil {
		t.Fatal(err)
	}
	return must(models.Read(&file))
}

func TestVariationalFiguresHaveTheirClosedForms(t *testing.T) {
	copies := func(n int, row ...float32) dataset.Matrix {
		return dataset.Matrix{Rows: n, Cols: 2, Data: slices.Repeat(row, n)}
	}
	const determinant = 4.25*1.25 - 4
	exact := -math.Log(2*math.Pi) - math.Log(determinant)/2 - (1.25*4-2*2*2*1.5+4.25*2.25)/determinant/2 // at (2, 1.5)
	score := (0.8*0.8+0.9*0.9)/0.5 + math.Log(2*math.Pi*0.25) + (0.36+0.25-math.Log(0.25)-1)/2
	bound := func(samples, rows int) float64 {
		return -must(throughFile(t, linearCodes(samples)).Evaluate(t.Context(), dataset.Set{dataset.Input: copies(rows, 2, 1.5)}))["negative_bound"]
	}
	expect := func(what string, got, want, tolerance float64) {
		t.Helper()
		if !(math.Abs(got-want) <= tolerance) {
			t.Errorf("%s is %g; want %g", what, got, want)
		}
	}
	one, three := bound(1, 20_000), bound(3, 2000)
	expect("the bound of one sample", one, -score-0.25*5/0.5, 0.15)
	expect("the bound of 301 samples", bound(301, 200), exact, 0.03)
	if !(one+1 < three && three < exact-0.1) {
		t.Errorf("the bound of three samples is %g; want it well between %g and %g", three, one, exact)
	}

	m := throughFile(t, linearCodes(1))
	expect("the score", float64(must(m.Apply("score", dataset.Set{dataset.Input: copies(1, 2, 1.5)})).Data[0]), score, 1e-5)
	l := must(m.NewLikelihood())
	if l.Samples = 777; l.Add(t.Context(), copies(100, 2, 1.5)) != nil {
		t.Fatal("the rows were refused")
	}
	expect("the log-likelihood", must(l.Metrics(t.Context(), rbmgraph.AIS{}))["log_likelihood"], exact, 0.02)

	drawn := must(m.Sample(t.Context(), 20_000, rbmgraph.Gibbs{Seed: 1}))
	for k, want := range []float64{4.25, 2, 2, 1.25} {
		product := 0.0
		for i := range drawn.Rows {
			product += float64(drawn.Row(i)[k/2]*drawn.Row(i)[k%2]) / float64(drawn.Rows)
		}
		expect("a covariance of the samples", product, want, 0.03*want)
	}
	if part := must(m.Sample(t.Context(), 1, rbmgraph.Gibbs{Seed: 1, FirstRow: 1234})); !slices.Equal(part.Data, drawn.Row(1234)) {
		t.Errorf("a row is %v alone, and %v among the others", part.Data, drawn.Row(1234))
	}

	masked := linearCodes(301)
	masked.Widths[dataset.Missing] = 2
	figures := must(throughFile(t, masked).Evaluate(t.Context(), dataset.Set{dataset.Input: copies(200, 2, 99), dataset.Missing: copies(200, 0, 1)}))
	expect("the bound of the first column alone", -figures["negative_bound"], -math.Log(2*math.Pi*4.25)/2-4/4.25/2, 0.03)
}

func TestTheVariationalBoundsHaveTheirGradients(t *testing.T) {
	rows := dataset.NewMatrix(4, 2)
	graph.Noise(1).Normal(rows.Data)
	for _, samples := range []int{1, 2, 5} {
		if err := graph.CheckGradients(linearCodes(samples).Graph, dataset.Batch{dataset.Input: rows}); err != nil {
			t.Errorf("%d samples: %v", samples, err)
		}
	}
}
