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

// meanDirections averages over the second half of some steps, in which nothing but the chains moves.
func meanDirections(x dataset.Matrix, define graph.Definition, steps int) map[*graph.Param][]float32 {
	program, found := must(graph.Compile(define, map[string]int{"x": x.Cols})), map[*graph.Param][]float32{}
	for _, p := range program.Trained() {
		found[p] = make([]float32, len(p.Value.Data))
	}
	for step := range steps {
		must(program.Run(dataset.Batch{"x": x}, graph.Step{Noise: graph.Noise(1).Split(uint64(step)), Update: func(p *graph.Param, offset int, d []float32) {
			for k := 0; k < len(d) && step >= steps/2; k++ {
				found[p][offset+k] += d[k] / float32(steps/2)
			}
		}}))
	}
	return found
}

func TestExactAndPersistentStatisticsGiveTheGradientOfTheLikelihood(t *testing.T) {
	l, x := tinyRBM(nil, nil), binaryStates(visibles).Slice(5, 8)
	for cd, tolerance := range map[rbmgraph.CD]float64{
		{Exact: true}: 1e-4, {Chains: 1000, SampleVisible: true}: 0.01, {Chains: 1000, Temperatures: 4, Steps: 2, SampleVisible: true}: 0.01,
	} {
		if d := distance(l, meanDirections(x, contrast(cd, l), 100), func() float64 { return exactCost(l, x) }); !(d < tolerance) {
			t.Errorf("%+v is %g from the exact gradient", cd, d)
		}
	}
}

func TestExactStatisticsEnumerateTheVisibleSideToo(t *testing.T) {
	l, x := randomRBM("rbm", nil, 3, 5, 1), binaryStates(3).Slice(2, 5)
	weights := dataset.Matrix{Rows: 3, Cols: 1, Data: []float32{3, 0, 1.5}}
	found := directions(dataset.Batch{"x": x, dataset.Weight: weights}, contrast(rbmgraph.CD{Exact: true}, l))
	if d := distance(l, found, func() float64 { return -math.Log(marginal(l)[2]) - math.Log(marginal(l)[4])/2 }); !(d < 1e-4) {
		t.Errorf("the directions are %g from the exact gradient", d)
	}
}

// All on and all off are two modes that Gibbs sampling hardly ever leaves.
func TestOnlyTemperedChainsCrossBetweenModes(t *testing.T) {
	l, x := tinyRBM(nil, nil), binaryStates(visibles).Slice(0, 1)
	for p, value := range map[*graph.Param]float32{l.Weights: 8, l.Bias: -15.7, l.VisibleBias: -12} {
		copy(p.Value.Data, slices.Repeat([]float32{value}, len(p.Value.Data)))
	}
	for _, temperatures := range []int{1, 8} {
		cd := rbmgraph.CD{Chains: 200, Temperatures: temperatures, SampleVisible: true}
		if d := distance(l, meanDirections(x, contrast(cd, l), 400), func() float64 { return exactCost(l, x) }); (d < 0.05) != (temperatures > 1) {
			t.Errorf("chains at %d temperatures are %g from the exact gradient", temperatures, d)
		}
	}
}

func TestMissingEntriesGiveTheGradientOfWhatIsKnown(t *testing.T) {
	const copies = 20_000
	l := tinyRBM(nil, nil)
	for _, standIn := range []float32{0, 1} {
		batch := dataset.Batch{"x": repeated([]float32{1, standIn, 0, standIn}, copies), "missing": repeated([]float32{0, 1, 0, 1}, copies)}
		found := directions(batch, func(g *graph.Graph) {
			g.MarkMissing(g.Input("x"), g.Input("missing"))
			contrast(rbmgraph.CD{Exact: true}, l)(g)
		})
		if d := distance(l, found, func() float64 {
			p := marginal(l)
			return -math.Log(p[0b0001] + p[0b0011] + p[0b1001] + p[0b1011])
		}); !(d < 0.015) {
			t.Errorf("with %g in the gaps, the directions are %g from the exact gradient", standIn, d)
		}
	}
}

func means(l *layers.Dense, x dataset.Matrix) (visible, hidden []float64) {
	visible, hidden = make([]float64, visibles), make([]float64, hiddens)
	for _, v := range rowsOf(x) {
		for i, value := range v {
			visible[i] += float64(value) / float64(x.Rows)
		}
		for h, q := range upward(l, v) {
			for j := range hidden {
				hidden[j] += q * float64(h>>j&1) / float64(x.Rows)
			}
		}
	}
	return visible, hidden
}

func agree(t *testing.T, got map[*graph.Param][]float32, want map[*graph.Param][]float64) {
	t.Helper()
	for p := range want {
		if !slices.EqualFunc(got[p], want[p], func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-5 }) {
			t.Errorf("the direction of %s is %g; expected %g", p.Name, got[p], want[p])
		}
	}
}

// Cho, Raiko and Ilin (2011) write the centred gradient in terms of the plain one.
func TestCentringGivesTheEnhancedGradient(t *testing.T) {
	l, x := tinyRBM(nil, nil), dataset.Batch{"x": binaryStates(visibles).Slice(3, 9)}
	mu, lambda := means(l, x["x"])
	for _, cd := range []rbmgraph.CD{{}, {Exact: true}, {Chains: 5, SampleVisible: true}} {
		plain := directions(x, contrast(cd, l))
		w, b, c := make([]float64, visibles*hiddens), make([]float64, hiddens), make([]float64, visibles)
		for k := range w {
			i, j := k/hiddens, k%hiddens
			db, dc := float64(plain[l.Bias][j]), float64(plain[l.VisibleBias][i])
			w[k] = float64(plain[l.Weights][k]) - dc*lambda[j] - mu[i]*db
			b[j] += db/visibles - w[k]*mu[i]
			c[i] += dc/hiddens - w[k]*lambda[j]
		}
		cd.Centre = true
		agree(t, directions(x, contrast(cd, l)), map[*graph.Param][]float64{l.Weights: w, l.Bias: b, l.VisibleBias: c})
	}
}

func TestSparsityPullsEachUnitTowardsItsTarget(t *testing.T) {
	l, x := tinyRBM(nil, nil), dataset.Batch{"x": binaryStates(visibles).Slice(3, 9)}
	mu, q := means(l, x["x"])
	plain, w, b := directions(x, contrast(rbmgraph.CD{}, l)), make([]float64, visibles*hiddens), make([]float64, hiddens)
	for k := range w {
		i, j := k/hiddens, k%hiddens
		w[k], b[j] = float64(plain[l.Weights][k])+2*(q[j]-0.1)*mu[i], float64(plain[l.Bias][j])+2*(q[j]-0.1)
	}
	agree(t, directions(x, contrast(rbmgraph.CD{Sparsity: 0.1, SparsityCost: 2}, l)), map[*graph.Param][]float64{l.Weights: w, l.Bias: b})
}

func TestOptionsThatCannotWorkAreRefused(t *testing.T) {
	binary := tinyRBM(nil, nil)
	for want, err := range map[string]error{
		"runs no chain":           rbmgraph.CD{Exact: true, Steps: 5}.Check(binary),
		"at most 16 binary":       rbmgraph.CD{Exact: true}.Check(randomRBM("rbm", nil, 17, 17, 1)),
		"needs persistent chains": rbmgraph.CD{Temperatures: 3}.Check(binary),
		"sample its visible":      rbmgraph.CD{Chains: 3}.Check(binary),
		"too much memory":         rbmgraph.CD{Chains: 1 << 30, SampleVisible: true}.Check(binary),
		"no document":             rbmgraph.CD{Chains: 3, SampleVisible: true}.Check(tinyRBM(layers.Softmax{}, nil)),
		"no sparsity to aim at":   rbmgraph.CD{SparsityCost: 1}.Check(binary),
		"units in [0, 1]":         rbmgraph.CD{Sparsity: 0.1}.Check(tinyRBM(nil, layers.Linear{})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; expected one with %q", err, want)
		}
	}
}
