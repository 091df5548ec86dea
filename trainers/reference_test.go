package trainers_test

import (
	"math"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/trainers"
)

// This file has the float64 arithmetic that the papers' pseudocode is transcribed in.

type vector = []float64

// level is a layer as the papers write it. W is hidden x inputs.
type level struct {
	W    []vector
	b, c vector
	// sign is −1 where the paper writes sigm(−b − Wv).
	sign            float64
	visible, hidden *recorder
}

func newLevel(l *layers.Dense, sign float64) *level {
	v := &level{b: widen(l.Bias.Value.Data, sign), c: widen(l.VisibleBias.Value.Data, sign), sign: sign}
	v.W = zeros(l.Outputs(), l.Inputs())
	for j := range l.Inputs() {
		for i, w := range l.Weights.Value.Row(j) {
			v.W[i][j] = sign * float64(w)
		}
	}
	v.visible, _ = l.Visible.(*recorder)
	v.hidden, _ = l.Hidden.(*recorder)
	return v
}

func newLevels(stack layers.Stack, sign float64) (levels []*level) {
	for _, l := range stack {
		levels = append(levels, newLevel(l, sign))
	}
	return levels
}

func zeroLevel(inputs, outputs int) *level {
	return &level{W: zeros(outputs, inputs), b: make(vector, outputs), c: make(vector, inputs), sign: 1}
}

func zeros(rows, cols int) []vector {
	m := make([]vector, rows)
	for i := range m {
		m[i] = make(vector, cols)
	}
	return m
}

func widen(values []float32, factor float64) vector {
	return tabulate(len(values), func(i int) float64 { return factor * float64(values[i]) })
}

func tabulate(n int, f func(i int) float64) vector {
	v := make(vector, n)
	for i := range v {
		v[i] = f(i)
	}
	return v
}

func times(W []vector, x vector) vector {
	return tabulate(len(W), func(i int) (sum float64) {
		for j := range x {
			sum += W[i][j] * x[j]
		}
		return sum
	})
}

func transposeTimes(W []vector, h vector) vector {
	return tabulate(len(W[0]), func(j int) (sum float64) {
		for i := range h {
			sum += W[i][j] * h[i]
		}
		return sum
	})
}

// input is b + Wx in the level's sign.
func (l *level) input(x vector) vector {
	a := times(l.W, x)
	return tabulate(len(a), func(i int) float64 { return l.sign * (l.b[i] + a[i]) })
}

func (l *level) up(v vector) vector { return sigm(l.input(v)) }

func (l *level) down(h vector) vector {
	a := transposeTimes(l.W, h)
	return sigm(tabulate(len(a), func(j int) float64 { return l.sign * (l.c[j] + a[j]) }))
}

// descend moves W and b against the gradient that delta, the gradient for the total input, gives.
func (l *level) descend(rate float64, delta, x vector) {
	addOuter(l.W, -rate*l.sign, delta, x)
	add(l.b, -rate*l.sign, delta)
}

// back carries delta down to the total input of the binary units with the mean mu.
func (l *level) back(delta, mu vector) vector {
	grad := transposeTimes(l.W, delta)
	return tabulate(len(mu), func(j int) float64 { return l.sign * grad[j] * mu[j] * (1 - mu[j]) })
}

func sigm(a vector) vector {
	return tabulate(len(a), func(i int) float64 { return 1 / (1 + math.Exp(-a[i])) })
}

func softmax(a vector) vector {
	total := 0.0
	for _, value := range a {
		total += math.Exp(value)
	}
	return tabulate(len(a), func(i int) float64 { return math.Exp(a[i]) / total })
}

func minus(a, b vector) vector { return tabulate(len(a), func(i int) float64 { return a[i] - b[i] }) }

func add(to vector, factor float64, x vector) {
	for i := range to {
		to[i] += factor * x[i]
	}
}

func addOuter(W []vector, factor float64, h, v vector) {
	for i := range W {
		add(W[i], factor*h[i], v)
	}
}

// recorder is binary units that keep the uniform numbers behind their samples, in order.
type recorder struct {
	layers.Binary
	on    *bool
	draws []vector
}

func (r *recorder) Sample(state, a, mean []float32, noise graph.Noise) {
	if *r.on {
		noise.Uniform(state)
		r.draws = append(r.draws, widen(state, 1))
	}
	r.Binary.Sample(state, a, mean, noise)
}

// sample draws binary states with the next recorded numbers.
func (r *recorder) sample(probabilities vector) vector {
	u := r.draws[0]
	r.draws = r.draws[1:]
	return tabulate(len(u), func(i int) float64 {
		if u[i] < probabilities[i] {
			return 1
		}
		return 0
	})
}

// record gives the layers recorders, and returns a trainer whose steps they hear.
func record(stack layers.Stack) *trainers.Trainer {
	on := new(bool)
	for _, l := range stack {
		l.Visible, l.Hidden = &recorder{on: on}, &recorder{on: on}
	}
	return &trainers.Trainer{Seed: 1, Observer: trainers.Observer{
		Start: func(string, int, int, int) { *on = true },
		End:   func(trainers.Result) { *on = false },
	}}
}

// examples yields the rows in order, for each epoch.
func examples(rows dataset.Set, epochs int) func(yield func(x, y vector) bool) {
	x, y := dataset.Dense(rows[dataset.Input]), dataset.Dense(rows[dataset.Target])
	return func(yield func(x, y vector) bool) {
		for i := 0; i < epochs*x.Rows && yield(widen(x.Row(i%x.Rows), 1), widen(y.Row(i%x.Rows), 1)); i++ {
		}
	}
}

// agree checks the layers against the levels, and that these used every draw.
func agree(t *testing.T, stack layers.Stack, levels []*level) {
	t.Helper()
	for k, want := range levels {
		got := newLevel(stack[k], want.sign)
		compare := func(name string, got, want vector) {
			t.Helper()
			for i := range want {
				if !(math.Abs(got[i]-want[i]) <= 2e-5) {
					t.Fatalf("%s of %s is %.6f, but the transcription has %.6f", name, stack[k].Name, got, want)
				}
			}
		}
		for i := range want.W {
			compare("a row of W", got.W[i], want.W[i])
		}
		compare("b", got.b, want.b)
		compare("c", got.c, want.c)
		if want.hidden != nil && len(want.visible.draws)+len(want.hidden.draws) > 0 {
			t.Errorf("%s drew more samples than the transcription", stack[k].Name)
		}
	}
}
