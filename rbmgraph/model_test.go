package rbmgraph_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/rbmgraph"
)

func randomRBM(name string, visible layers.Units, inputs, outputs int, scale float32) *layers.Dense {
	l := must(layers.New(layers.Config{Name: name, Inputs: inputs, Outputs: outputs, Visible: visible}))
	for _, p := range l.Params()[:3] {
		graph.Noise(7).Named(p.Name).Normal(p.Value.Data)
		for i := range p.Value.Data {
			p.Value.Data[i] *= scale
		}
	}
	return l
}

func rowsOf(m dataset.Matrix) [][]float32 { return slices.Collect(slices.Chunk(m.Data, m.Cols)) }

func normalised(masses []float64) []float64 {
	total := 0.0
	for _, m := range masses {
		total += m
	}
	for i := range masses {
		masses[i] /= total
	}
	return masses
}

// marginal is p(v) of a binary RBM for every v, by summing over all joint states.
func marginal(l *layers.Dense) (p []float64) {
	for _, v := range rowsOf(binaryStates(l.Inputs())) {
		total := 0.0
		for _, h := range rowsOf(binaryStates(l.Outputs())) {
			total += math.Exp(harmony(l, v, h))
		}
		p = append(p, total)
	}
	return normalised(p)
}

// downward is p(v | h) for every v, and upward p(h | v) for every h.
func downward(l *layers.Dense, h []float32) (p []float64) {
	for _, v := range rowsOf(binaryStates(l.Inputs())) {
		p = append(p, math.Exp(harmony(l, v, h)))
	}
	return normalised(p)
}

func upward(l *layers.Dense, v []float32) (p []float64) {
	for _, h := range rowsOf(binaryStates(l.Outputs())) {
		p = append(p, math.Exp(harmony(l, v, h)))
	}
	return normalised(p)
}

// beliefNet is p(v) of a stack of binary layers for every v.
func beliefNet(stack layers.Stack) []float64 {
	if len(stack) == 1 {
		return marginal(stack[0])
	}
	p, states := make([]float64, 1<<stack[0].Inputs()), binaryStates(stack[0].Outputs())
	for h, prior := range beliefNet(stack[1:]) {
		for v, likelihood := range downward(stack[0], states.Row(h)) {
			p[v] += prior * likelihood
		}
	}
	return p
}

func number(bits []float32) (n int) {
	for j, bit := range bits {
		n += int(bit) << j
	}
	return n
}

// fit is the chi-squared test's p-value for rows of bits.
func fit(samples dataset.Matrix, p []float64) float64 {
	counts, statistic, cells := make([]float64, len(p)), 0.0, 0.0
	for _, row := range rowsOf(samples) {
		counts[number(row)]++
	}
	for i, count := range counts {
		if expected := p[i] * float64(samples.Rows); expected > 0 || count > 0 {
			statistic, cells = statistic+(count-expected)*(count-expected)/expected, cells+1
		}
	}
	return distuv.ChiSquared{K: cells - 1}.Survival(statistic)
}

func tinyNet() layers.Stack {
	return layers.Stack{randomRBM("first", nil, 4, 3, 1), randomRBM("second", nil, 3, 4, 1), randomRBM("third", nil, 4, 2, 1)}
}

func TestSamplesHaveTheExactFrequencies(t *testing.T) {
	net := tinyNet()
	for depth := 1; depth <= len(net); depth++ {
		samples := must(rbmgraph.Gibbs{Steps: 30, Seed: 1}.Sample(t.Context(), net[:depth], 20_000))
		if p := fit(samples, beliefNet(net[:depth])); !(p > 0.001) {
			t.Errorf("%d layers: the samples fail the chi-squared test with p = %g", depth, p)
		}
		if p := fit(samples, beliefNet(net[:depth%len(net)+1])); p > 1e-6 {
			t.Errorf("%d layers: the samples also pass for another model's, with p = %g", depth, p)
		}
	}
}

func repeated(row []float32, n int) dataset.Matrix {
	return dataset.Matrix{Rows: n, Cols: len(row), Data: slices.Repeat(row, n)}
}

func TestClampedSamplesHaveTheConditionalFrequencies(t *testing.T) {
	l, x, missing := tinyNet()[0], []float32{1, 0.5, 0, 0.5}, []float32{0, 1, 0, 1}
	p := marginal(l)
	for v := range p {
		if v&0b0101 != 0b0001 {
			p[v] = 0
		}
	}
	p = normalised(p)
	samples := must(rbmgraph.Gibbs{Steps: 20}.Complete(t.Context(), l, repeated(x, 10_000), repeated(missing, 10_000)))
	if got := fit(samples, p); !(got > 0.001) {
		t.Errorf("the samples fail the chi-squared test with p = %g", got)
	}
	means := must(rbmgraph.Gibbs{Steps: 10_000, Means: true}.Complete(t.Context(), l, repeated(x, 1), repeated(missing, 1))).Data
	for j, want := range []float64{1, p[0b0011] + p[0b1011], 0, p[0b1001] + p[0b1011]} {
		if !(math.Abs(float64(means[j])-want) < 0.015) {
			t.Errorf("the mean of unit %d is %g; expected %g", j+1, means[j], want)
		}
	}
}

func column(x dataset.Matrix, formula func(g *graph.Graph, x *graph.Node) *graph.Node) []float32 {
	program := must(graph.Compile(func(g *graph.Graph) { g.Output("y", formula(g, g.Input("x"))) }, map[string]int{"x": x.Cols}))
	return must(program.Run(dataset.Batch{"x": x}, graph.Step{})).Matrix("y").Data
}

func logMasses(stack layers.Stack, x dataset.Matrix) []float32 {
	return column(x, func(g *graph.Graph, x *graph.Node) *graph.Node { return rbmgraph.LogMass(g, stack, x) })
}

func average(values []float32) (mean float64) {
	for _, value := range values {
		mean += float64(value) / float64(len(values))
	}
	return mean
}

func TestExactLikelihoodAgreesWithTheJointDistribution(t *testing.T) {
	for _, l := range tinyNet() { // each side is the smaller one in turn
		logZ, want := must(rbmgraph.ExactLogPartition(t.Context(), l)), marginal(l)
		for v, got := range logMasses(layers.Stack{l}, binaryStates(l.Inputs())) {
			if !(math.Abs(float64(got)-logZ-math.Log(want[v])) < 1e-5) {
				t.Errorf("%s, state %d: log p is %g; expected %g", l.Name, v, float64(got)-logZ, math.Log(want[v]))
			}
		}
	}
}

func mixedUnits() layers.Mixed {
	return layers.Mixed{Parts: []layers.Part{{Units: layers.LearnedGaussian{}, Size: 1}, {Units: layers.Categorical{}, Size: 2}, {Units: layers.Binary{}, Size: 1}}}
}

func TestAMixedDensityIntegratesToOneAndItsSamplesHaveItsMeans(t *testing.T) {
	const step = 0.02
	l := randomRBM("rbm", mixedUnits(), 4, 3, 0.7)
	l.Params()[3].Value.Data[0] = -0.6
	grid := dataset.Matrix{Cols: 4}
	for x := -8.0; x < 8; x += step {
		for _, rest := range [][]float32{{1, 0, 0}, {1, 0, 1}, {0, 1, 0}, {0, 1, 1}} {
			grid.Rows, grid.Data = grid.Rows+1, append(append(grid.Data, float32(x)), rest...)
		}
	}
	logZ, total, want := must(rbmgraph.ExactLogPartition(t.Context(), l)), 0.0, make([]float64, 4)
	for i, logMass := range logMasses(layers.Stack{l}, grid) {
		p := math.Exp(float64(logMass)-logZ) * step
		total += p
		for j, value := range grid.Row(i) {
			want[j] += p * float64(value)
		}
	}
	if !(math.Abs(total-1) < 1e-4) {
		t.Errorf("the density integrates to %g", total)
	}
	samples := must(rbmgraph.Gibbs{Steps: 30}.Sample(t.Context(), layers.Stack{l}, 5000))
	for _, row := range rowsOf(samples) {
		for j, value := range row {
			want[j] -= float64(value) / float64(samples.Rows)
		}
	}
	if !(max(slices.Max(want), -slices.Min(want)) < 0.04) {
		t.Errorf("the samples' means are off by %g", want)
	}
}

func TestAnnealingIsWithinATenthOfANatOfEnumeration(t *testing.T) {
	for _, c := range []struct {
		visible         layers.Units
		inputs, hiddens int
		scale           float32
	}{
		{layers.Binary{}, 32, 20, 0.8}, {layers.Gaussian{}, 32, 20, 0.25}, {layers.TruncatedExponential{}, 6, 10, 1}, {mixedUnits(), 4, 10, 1},
	} {
		l, ais := randomRBM("rbm", c.visible, c.inputs, c.hiddens, c.scale), rbmgraph.AIS{Temperatures: 1500, Seed: 1}
		want := must(rbmgraph.ExactLogPartition(t.Context(), l))
		// Reverse annealing is exact in the limit only for rows that the model made.
		rows := must(rbmgraph.Gibbs{Steps: 300}.Sample(t.Context(), layers.Stack{l}, 100))
		for name, got := range map[string]rbmgraph.Estimate{"forward": must(ais.Forward(t.Context(), l)), "reverse": must(ais.Reverse(t.Context(), layers.Stack{l}, rows))} {
			t.Logf("%s units, %s: %.3f ± %.3f against %.3f", c.visible.Name(), name, got.Value, got.Error, want)
			if off := math.Abs(got.Value - want); !(off < 0.1) || !(off < 5*got.Error) || got.Exact {
				t.Errorf("%s units, %s: log Z is %+v; expected %g", c.visible.Name(), name, got, want)
			}
		}
	}
}

// Two equally heavy modes stand 30 deviations apart, and one of them far from 0.
func TestAnnealingFindsBothOfTwoNarrowGaussians(t *testing.T) {
	l := randomRBM("rbm", layers.Gaussian{}, 1, 1, 0)
	l.Weights.Value.Data[0], l.Bias.Value.Data[0] = 30, -450
	if got := must(rbmgraph.AIS{Temperatures: 1000}.Forward(t.Context(), l)); !(math.Abs(got.Value-math.Log(2)) < 0.1) {
		t.Errorf("log Z is %+v; expected log 2", got)
	}
	if got := average(must(rbmgraph.Gibbs{Steps: 200}.Sample(t.Context(), layers.Stack{l}, 1000)).Data); !(math.Abs(got-15) < 2) {
		t.Errorf("the samples' mean is %g; expected 15", got)
	}
}

func TestHastyAnnealingErrsLowForwardAndHighInReverse(t *testing.T) {
	l := randomRBM("rbm", nil, 40, 12, 1.5)
	want, rows := must(rbmgraph.ExactLogPartition(t.Context(), l)), must(rbmgraph.Gibbs{}.Sample(t.Context(), layers.Stack{l}, 20))
	var forward, reverse float64
	for seed := range uint64(10) {
		ais := rbmgraph.AIS{Chains: 2, Temperatures: 1, Seed: seed}
		forward += must(ais.Forward(t.Context(), l)).Value / 10
		reverse += must(ais.Reverse(t.Context(), layers.Stack{l}, rows)).Value / 10
	}
	if !(forward < want && want < reverse) {
		t.Errorf("log Z is %g, but the estimates average %g forward and %g in reverse", want, forward, reverse)
	}
}

func TestTheBeliefNetsBoundAgreesWithEnumeration(t *testing.T) {
	net := tinyNet()[:2]
	logZ, prior, exact := must(rbmgraph.ExactLogPartition(t.Context(), net[1])), marginal(net[1]), beliefNet(net)
	for _, v := range []int{0, 6, 13} {
		x, want := binaryStates(4).Row(v), 0.0
		for h, q := range upward(net[0], x) {
			want += q * math.Log(prior[h]*downward(net[0], binaryStates(3).Row(h))[v]/q)
		}
		if got := average(logMasses(net, repeated(x, 20_000))) - logZ; !(math.Abs(got-want) < 0.04) || got > math.Log(exact[v]) {
			t.Errorf("state %d: the bound is %g; expected %g, below %g", v, got, want, math.Log(exact[v]))
		}
	}
}

func TestPseudoLikelihoodAgreesWithTheConditionals(t *testing.T) {
	pseudo := func(l *layers.Dense, x dataset.Matrix) []float32 {
		return column(x, func(g *graph.Graph, x *graph.Node) *graph.Node { return rbmgraph.PseudoLikelihood(g, l, x) })
	}
	for inputs, tolerance := range map[int]float64{5: 1e-5, 150: 0.5} { // the wide one is estimated
		l, x, want := randomRBM("rbm", nil, inputs, hiddens, 0.5), slices.Repeat([]float32{1, 0, 0, 1, 1}, inputs/5), 0.0
		for j := range x {
			other := slices.Clone(x)
			other[j] = 1 - x[j]
			want += math.Log(mass(l, x) / (mass(l, x) + mass(l, other)))
		}
		if got := average(pseudo(l, repeated(x, 4000))); !(math.Abs(got-want) < tolerance) {
			t.Errorf("%d inputs: the pseudo-likelihood is %g; expected %g", inputs, got, want)
		}
	}
}

func TestSamplesDependOnNeitherThreadsNorParts(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	net, ais := layers.Stack{randomRBM("first", nil, 200, 100, 0.2), randomRBM("second", nil, 100, 150, 0.2)}, rbmgraph.AIS{Temperatures: 5}
	whole, logZ := must(rbmgraph.Gibbs{Steps: 4}.Sample(t.Context(), net, 300)), must(ais.Forward(t.Context(), net[0]))
	runtime.GOMAXPROCS(3)
	if part := must(rbmgraph.Gibbs{Steps: 4, FirstRow: 110}.Sample(t.Context(), net, 190)); !slices.Equal(part.Data, whole.Slice(110, 300).Data) {
		t.Error("the last rows differ when they are drawn by themselves")
	}
	if again := must(ais.Forward(t.Context(), net[0])); again != logZ {
		t.Errorf("log Z is %+v on one thread, and %+v on three", logZ, again)
	}
}

func TestWhatIsNoProbabilityModelIsRefused(t *testing.T) {
	for want, l := range map[string]*layers.Dense{
		"each length of document": tinyRBM(layers.Softmax{}, nil),
		"only approximate":        tinyRBM(nil, layers.Rectified{}),
		"need not add up":         tinyRBM(layers.Gaussian{}, layers.Gaussian{}),
	} {
		_, annealing := rbmgraph.AIS{}.LogPartition(t.Context(), l)
		_, sampling := rbmgraph.Gibbs{}.Sample(t.Context(), layers.Stack{l}, 1)
		for _, err := range []error{annealing, sampling} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("the error is %v; expected one with %q", err, want)
			}
		}
	}
	large := randomRBM("rbm", nil, 30, 30, 1)
	if _, err := rbmgraph.ExactLogPartition(t.Context(), large); err == nil {
		t.Error("2^30 states were enumerated")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (rbmgraph.AIS{}).LogPartition(ended, large); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v after the context ended", err)
	}
}
