package trainers_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/rbmgraph"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// The numbered algorithms are those of the appendix to Bengio et al. (2007).

const (
	epochs                = 3
	epsilonCD, epsilonC   = 0.1, 0.3
	usualSign, papersSign = 1, -1
)

var (
	paperRows   = labelled(1, 7, 5, 3)
	appendixRBM = trainers.RBM{CD: rbmgraph.CD{SampleVisible: true, SampleStatistics: true}}
)

func online(rate float64) trainers.Schedule {
	return trainers.Schedule{Optimizer: optimize.SGD{Rate: rate}, Batch: 1, InOrder: true, Epochs: epochs}
}

// rbmUpdate is Algorithm 1. The caller applies the update, which is computed from the present parameters.
func rbmUpdate(v0 vector, epsilon float64, l *level) (update func()) {
	h0 := l.hidden.sample(l.up(v0))
	v1 := l.visible.sample(l.down(h0))
	q1 := l.up(v1)
	return func() {
		addOuter(l.W, -epsilon, h0, v0)
		addOuter(l.W, epsilon, q1, v1)
		add(l.b, -epsilon, minus(h0, q1))
		add(l.c, -epsilon, minus(v0, v1))
	}
}

func (l *level) pass(x vector, sample bool) vector {
	if sample {
		return l.hidden.sample(l.up(x))
	}
	return l.up(x)
}

// trainUnsupervisedDBN is Algorithm 2, which samples and shares.
func trainUnsupervisedDBN(levels []*level, sample, share bool) {
	for k, l := range levels {
		if share && k > 0 {
			l.c = levels[k-1].b
		}
		for g := range examples(paperRows, epochs) {
			for _, below := range levels[:k] {
				g = below.pass(g, sample)
			}
			rbmUpdate(g, epsilonCD, l)()
		}
	}
}

// supervisedFineTuning is Algorithm 5. The last level is V, and slope is ∂C/∂f.
func supervisedFineTuning(levels []*level, slope func(f, y vector) vector) {
	top := len(levels) - 1
	for x, y := range examples(paperRows, epochs) {
		mu := []vector{x}
		for k, l := range levels[:top] {
			mu = append(mu, l.up(mu[k]))
		}
		delta := slope(levels[top].input(mu[top]), y)
		for k, l := range slices.Backward(levels) {
			below := l.back(delta, mu[k])
			l.descend(epsilonC, delta, mu[k])
			delta = below
		}
	}
}

func crossEntropySlope(f, y vector) vector { return minus(softmax(f), y) }

func TestAlgorithm1RBMUpdate(t *testing.T) {
	for _, init := range []layers.Init{layers.Zero, layers.Normal(1)} {
		stack := newStack(init, 5, 4)
		trainer := record(stack)
		levels := newLevels(stack, papersSign)
		run(t, trainer, trainers.Data{Train: paperRows}, pretraining(stack, appendixRBM, online(epsilonCD)))
		for x := range examples(paperRows, epochs) {
			rbmUpdate(x, epsilonCD, levels[0])()
		}
		agree(t, stack, levels)
	}
}

func eachPropagation(t *testing.T, test func(t *testing.T, sample, share bool)) {
	for _, sample := range []bool{true, false} {
		for _, share := range []bool{true, false} {
			t.Run(fmt.Sprintf("sample=%t,share=%t", sample, share), func(t *testing.T) { test(t, sample, share) })
		}
	}
}

func TestAlgorithm2UnsupervisedDBN(t *testing.T) {
	eachPropagation(t, func(t *testing.T, sample, share bool) {
		stack := newStack(layers.Zero, 5, 4, 3, 2)
		trainer := record(stack)
		levels := newLevels(stack, papersSign)
		p := trainers.Pretraining{Lessons: lessons(appendixRBM, online(epsilonCD)), Sample: sample, ShareBiases: share}
		run(t, trainer, trainers.Data{Train: paperRows}, must(p.Stages(stack)))
		trainUnsupervisedDBN(levels, sample, share)
		agree(t, stack, levels)
	})
}

func TestAllLayersTogether(t *testing.T) {
	eachPropagation(t, func(t *testing.T, sample, share bool) {
		stack := newStack(layers.Normal(1), 5, 4, 3, 2)
		trainer := record(stack)
		levels := newLevels(stack, papersSign)
		p := trainers.Pretraining{Lessons: lessons(appendixRBM, online(epsilonCD)), Sample: sample, ShareBiases: share, Together: true}
		run(t, trainer, trainers.Data{Train: paperRows}, must(p.Stages(stack)))

		for k := 1; share && k < len(levels); k++ {
			levels[k].c = levels[k-1].b
		}
		for g := range examples(paperRows, epochs) {
			var updates []func()
			for k, l := range levels {
				if updates = append(updates, rbmUpdate(g, epsilonCD, l)); k < len(levels)-1 {
					g = l.pass(g, sample)
				}
			}
			for _, update := range updates {
				update()
			}
		}
		agree(t, stack, levels)
	})
}

func TestAlgorithm3Autoassociators(t *testing.T) {
	stack := newStack(layers.Uniform, 5, 4, 3)
	levels := newLevels(stack, usualSign)
	train(t, paperRows, pretraining(stack, trainers.Autoassociator{}, online(epsilonC)))

	for k, l := range levels {
		for u := range examples(paperRows, epochs) {
			for _, below := range levels[:k] {
				u = below.up(u)
			}
			mu := l.up(u)
			visibleDelta := minus(l.down(mu), u)
			grad := times(l.W, visibleDelta)
			l.descend(epsilonC, tabulate(len(mu), func(i int) float64 { return grad[i] * mu[i] * (1 - mu[i]) }), u)
			addOuter(l.W, -epsilonC, mu, visibleDelta)
			add(l.c, -epsilonC, visibleDelta)
		}
	}
	agree(t, stack, levels)
}

func TestAlgorithm4SupervisedDBN(t *testing.T) {
	network := newClassifier(5, 4, 3, 3)
	trainer := record(network[:2])
	levels := append(newLevels(network[:2], papersSign), newLevel(network[2], usualSign))
	p := trainers.Pretraining{Lessons: lessons(appendixRBM, online(epsilonCD)), Sample: true, ShareBiases: true}
	run(t, trainer, trainers.Data{Train: paperRows}, append(must(p.Stages(network[:2])), fineTuning(network, online(epsilonC))...))

	trainUnsupervisedDBN(levels[:2], true, true)
	levels[1].c = slices.Clone(levels[1].c) // fine-tuning has no use for visible biases
	supervisedFineTuning(levels, crossEntropySlope)
	agree(t, network, levels)
}

func TestAlgorithm5FineTuningTakesAnyCriterion(t *testing.T) {
	quartic := layers.Criterion{Cost: func(g *graph.Graph, out layers.Output, y *graph.Node) *graph.Node {
		d := g.Sub(out.Mean, y)
		square := g.Mul(d, d)
		return g.Scale(g.Mul(square, square), 0.05)
	}}
	for name, c := range map[string]struct {
		units     layers.Units
		criterion layers.Criterion
		slope     func(f, y vector) vector
	}{
		"cross-entropy": {layers.Categorical{}, layers.Criterion{}, crossEntropySlope},
		"squared error": {layers.Linear{}, layers.Criterion{}, func(f, y vector) vector {
			return tabulate(len(f), func(i int) float64 { return 2 * (f[i] - y[i]) })
		}},
		"quartic": {layers.Linear{}, quartic, func(f, y vector) vector {
			return tabulate(len(f), func(i int) float64 { return 0.2 * (f[i] - y[i]) * (f[i] - y[i]) * (f[i] - y[i]) })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			network := newClassifier(5, 4, 3, 3)
			network[2].Hidden = c.units
			levels := append(newLevels(network[:2], papersSign), newLevel(network[2], usualSign))
			train(t, paperRows, must(trainers.FineTuning{Schedule: online(epsilonC), Criterion: c.criterion}.Stages(network, dataset.Target)))
			supervisedFineTuning(levels, c.slope)
			agree(t, network, levels)
		})
	}
}

func TestAlgorithm6PartiallySupervisedLayerUnderAnRBM(t *testing.T) {
	stack := newStack(layers.Zero, 5, 4, 3)
	trainer := record(stack)
	levels := newLevels(stack, papersSign)
	run(t, trainer, trainers.Data{Train: paperRows}, must(trainers.Pretraining{Lessons: []trainers.Lesson{
		{Method: trainers.PartiallySupervised{RBM: appendixRBM, Ratio: epsilonC / epsilonCD}, Schedule: online(epsilonCD)},
		{Method: appendixRBM, Schedule: online(1), Rate: epsilonCD},
	}}.Stages(stack)))

	l, V := levels[0], zeroLevel(4, 3)
	for x, y := range examples(paperRows, epochs) {
		mu := l.up(x)
		outputDelta := crossEntropySlope(V.input(mu), y)
		hiddenDelta := V.back(outputDelta, mu)
		unsupervised := rbmUpdate(x, epsilonCD, l)
		V.descend(epsilonC, outputDelta, mu)
		l.descend(epsilonC, hiddenDelta, x)
		unsupervised()
	}
	for x := range examples(paperRows, epochs) {
		rbmUpdate(l.up(x), epsilonCD, levels[1])()
	}
	agree(t, stack, levels)
}

func TestAlgorithm7GreedySupervised(t *testing.T) {
	stack := newStack(layers.Uniform, 5, 4, 3)
	levels := newLevels(stack, usualSign)
	train(t, paperRows, pretraining(stack, trainers.Supervised{}, online(1)))

	for k, l := range levels {
		V := zeroLevel(len(l.b), 3)
		for x, y := range examples(paperRows, epochs) {
			for _, below := range levels[:k] {
				x = below.up(x)
			}
			mu := l.up(x)
			delta := crossEntropySlope(V.input(mu), y)
			l.descend(1, V.back(delta, mu), x)
			V.descend(1, delta, mu)
		}
	}
	agree(t, stack, levels)
}

// stepWithMomentum applies the summed gradient of a batch, with separate rates for weights and biases.
func (l *level) stepWithMomentum(velocity, gradient *level, momentum, rate, biasRate, decay float64) {
	step := func(w, v, g vector, rate, decay float64) {
		for i := range w {
			v[i] = momentum*v[i] - rate*(g[i]+decay*w[i])
			w[i] += v[i]
		}
	}
	for i := range l.W {
		step(l.W[i], velocity.W[i], gradient.W[i], rate, decay)
	}
	step(l.b, velocity.b, gradient.b, biasRate, 0)
	step(l.c, velocity.c, gradient.c, biasRate, 0)
}

// paperBatches cuts the 7 rows into batches of 3: the remainder joins the last.
func paperBatches() [][][2]vector {
	var rows [][2]vector
	for x, y := range examples(paperRows, 1) {
		rows = append(rows, [2]vector{x, y})
	}
	return [][][2]vector{rows[:3], rows[3:]}
}

func TestHintonsPretraining(t *testing.T) {
	stack := newStack(layers.Normal(0.1), 5, 4, 3)
	trainer := record(stack)
	levels := newLevels(stack, usualSign)
	run(t, trainer, trainers.Data{Train: paperRows}, pretraining(stack, trainers.RBM{}, trainers.Schedule{
		Optimizer: optimize.SGD{Rate: 0.1, Momentum: 0.9, InitialMomentum: 0.5, InitialEpochs: 2, Decay: 0.02},
		Batch:     3, InOrder: true, Epochs: 4,
	}))

	for k, l := range levels {
		velocity := zeroLevel(len(l.c), len(l.b))
		for _, momentum := range []float64{0.5, 0.5, 0.9, 0.9} {
			for _, batch := range paperBatches() {
				gradient, share := zeroLevel(len(l.c), len(l.b)), 1/float64(len(batch))
				for _, row := range batch {
					v0 := row[0]
					for _, below := range levels[:k] {
						v0 = below.up(v0)
					}
					p0 := l.up(v0)
					v1 := l.down(l.hidden.sample(p0))
					p1 := l.up(v1)
					addOuter(gradient.W, -share, p0, v0)
					addOuter(gradient.W, share, p1, v1)
					add(gradient.b, -share, minus(p0, p1))
					add(gradient.c, -share, minus(v0, v1))
				}
				l.stepWithMomentum(velocity, gradient, momentum, 0.1, 0.1, 0.02)
			}
		}
	}
	agree(t, stack, levels)
}

func TestHintonsClassifier(t *testing.T) {
	const headRate, penalty = 5, 0.01
	network := newClassifier(5, 4, 3)
	levels := newLevels(network, usualSign)
	train(t, paperRows, must(trainers.FineTuning{
		Schedule:   trainers.Schedule{Optimizer: optimize.SGD{Rate: 0.03, BiasRate: 0.1, Momentum: 0.8}, Batch: 3, InOrder: true, Epochs: 2},
		HeadEpochs: 2, HeadRate: headRate, HeadPenalty: penalty,
	}.Stages(network, dataset.Target)))

	body, head := levels[0], levels[1]
	for _, whole := range []bool{false, true} {
		bodyVelocity, headVelocity := zeroLevel(5, 4), zeroLevel(4, 3)
		for _, batch := range slices.Repeat(paperBatches(), 2) {
			bodyGradient, headGradient := zeroLevel(5, 4), zeroLevel(4, 3)
			for _, row := range batch {
				mu := body.up(row[0])
				delta := crossEntropySlope(head.input(mu), row[1])
				headGradient.descend(-1/float64(len(batch)), delta, mu)
				bodyGradient.descend(-1/float64(len(batch)), head.back(delta, mu), row[0])
			}
			add(headGradient.b, 2*penalty, head.b)
			head.stepWithMomentum(headVelocity, headGradient, 0.8, headRate*0.03, headRate*0.1, 2*penalty)
			if whole {
				body.stepWithMomentum(bodyVelocity, bodyGradient, 0.8, 0.03, 0.1, 0)
			}
		}
	}
	agree(t, network, levels)
}
