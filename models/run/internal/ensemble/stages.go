package ensemble

import (
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/stages"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

const mixScope = "mix"

// Stages returns all that trains the ensemble, after [Ensemble.Model].
// The members have the schedule, and the other stages are short ones of their own.
func (e *Ensemble) Stages(schedule trainers.Schedule) (all []trainers.Stage) {
	if e.spec.Data.Unlabelled == "pretrain" {
		all = append(all, e.pretraining())
	}
	if all = append(all, e.training(schedule)); e.mixRows == e.rows {
		all = append(all, e.mixing())
	}
	if !e.classifies() {
		all = append(all, e.spreading())
	}
	return all
}

// brief returns a schedule of about so many steps, in at most so many epochs.
func brief(rate, decay float64, rows, steps, epochs int) trainers.Schedule {
	batch := min(max(rows*epochs/steps, 16), 256)
	s := trainers.Schedule{Batch: batch, Optimizer: optimize.Adam{Rate: rate, Beta2: 0.95, Decay: decay, Anneal: optimize.Anneal{Warmup: 0.05, Shape: optimize.Cosine}}}
	if s.Epochs = min(steps*batch/max(rows, 1), epochs); s.Epochs < 2 {
		s.Epochs, s.Steps = 0, steps
	}
	return s
}

// pretraining has the first kind's first layer fill in inputs that are dropped, through a layer that is
// then thrown away. The other kinds start afresh, so the mix can tell whether that was of use.
func (e *Ensemble) pretraining() trainers.Stage {
	const dropped = 0.3
	n := e.networks[0]
	n.layers = n.layers[:1]
	return trainers.Stage{Name: stages.Together.Name, Schedule: brief(0.003, 0, e.rows+e.unlabelled, 400, 30), Graph: func(g *graph.Graph) {
		x, width := g.Input(dataset.Input), e.data.Width()
		hidden, _ := e.layersOf(g, n, e.inputs(g, g.Dropout(x, dropped)), 0)
		defer g.Scope("decoder", "")()
		weights, bias := graph.NewWeights("decoder.weights", e.folds*n.layers[0].Size, width), graph.NewBias("decoder.bias", e.folds*width)
		rebuilt := g.Add(g.Grouped(hidden[0], g.Param(g.Temporary(weights)), e.folds), g.Param(g.Temporary(bias)))
		one := softClip(g, x)
		wanted := one
		for range e.folds - 1 {
			wanted = g.Concat(wanted, one)
		}
		cost := g.Scale(g.Mean(g.SquaredError(rebuilt, wanted)), 1/float64(e.folds))
		g.Minimize(cost)
		g.Report("reconstruction_error", cost)
	}}
}

// training trains all members at once. Each kind of network ends on the epoch that was best for its folds.
func (e *Ensemble) training(schedule trainers.Schedule) trainers.Stage {
	stage := trainers.Stage{Name: stages.Whole(e.spec).Name, Schedule: schedule, Rates: e.rates, Parts: map[string][]*graph.Param{}}
	for _, n := range e.networks {
		stage.Parts[heldOut(n.name)] = e.paramsOf(n.name)
	}
	if e.warm && e.hasLinear() {
		stage.Parts[heldOut(linearScope)] = e.paramsOf(linearScope)
	}
	stage.Graph = func(g *graph.Graph) {
		in := e.inputs(g, g.Input(dataset.Input))
		var answers, norms []*graph.Node
		for _, n := range e.networks {
			hidden, norm := e.layersOf(g, n, in, spec.Value(e.spec.Finetune.Dropout))
			answers, norms = append(answers, e.output(g, n, hidden)), append(norms, norm)
		}
		defer g.Scope("cost", "")()
		sum := answers[0]
		for _, a := range answers[1:] {
			sum = g.Add(sum, a)
		}
		e.report(g, e.respond(g, weighted(g, sum, g.ConstantMatrix(filled(1, e.folds, 1/float32(e.folds*len(answers)))))))
		for i, n := range e.networks {
			costs := e.costs(g, answers[i])
			e.minimize(g, n.name, costs)
			// Chance alone gives a useless input a gradient of about noise / √rows, so one strength suits all tables.
			g.Minimize(g.Scale(g.Mul(norms[i], e.noise(g, costs)), n.sparse/math.Sqrt(float64(max(e.rows, 1)))))
		}
		if e.hasLinear() {
			copies, penalty := e.linear(g, in)
			e.minimize(g, linearScope, e.costs(g, copies))
			g.Minimize(penalty)
		}
	}
	return stage
}

// prior returns the weights that the mix starts from: alike for all kinds.
func (e *Ensemble) prior() []float32 {
	count := float32(len(e.spec.Network.Members))
	prior := filled(1, len(e.networks), 1/count).Data
	if e.hasLinear() {
		prior = append(prior, filled(1, len(penalties), 1/count/float32(len(penalties))).Data...)
	}
	return prior
}

func (e *Ensemble) mixLogits(g *graph.Graph) *graph.Node {
	prior := e.prior()
	return e.param(g, mixScope+".logits", 1, len(prior), 1, func(w graph.Matrix, _ graph.Noise) { kernel.Log(w.Data, prior) })
}

// logScale is that of the factor that calibrates a classifier's logits, or of a regressor's mean cost.
func (e *Ensemble) logScale(g *graph.Graph) *graph.Node {
	return e.param(g, mixScope+".log_scale", 1, 1, 1, nil)
}

// mixed returns the weighted mean of the answers.
func (e *Ensemble) mixed(g *graph.Graph, answers *graph.Node) layers.Output {
	defer g.Scope(mixScope, "")()
	weights := g.Softmax(e.mixLogits(g))
	if e.classifies() {
		weights = g.Mul(weights, g.Exp(e.logScale(g)))
	}
	return e.respond(g, weighted(g, answers, weights))
}

// mixing finds the likeliest weights for the held-out answers, under a Dirichlet prior that is worth a few rows.
func (e *Ensemble) mixing() trainers.Stage {
	const mostRows, fewest, worth = 20_000, 1e-12, 3
	return trainers.Stage{
		Name: stages.Mix.Name, Schedule: trainers.Schedule{Optimizer: optimize.CG{LineSearches: 60}, Batch: mostRows, Steps: 2},
		Input: func(g *graph.Graph) *graph.Node {
			answers, _ := e.answers(g, e.inputs(g, g.Input(dataset.Input)), g.Input(Fold))
			return answers
		},
		Graph: func(g *graph.Graph) {
			cost := e.report(g, e.mixed(g, g.Input(dataset.Input)))
			defer g.Scope("cost", "")()
			logits, scale := e.mixLogits(g), g.Sum(e.logScale(g))
			surprise := g.Sum(g.Mul(g.ConstantMatrix(row(e.prior())), g.Sub(g.LogSumExp(logits), logits)))
			if e.classifies() {
				surprise = g.Add(surprise, g.Mul(scale, scale))
			} else { // −log p(residuals) of a row, in a distribution of that scale
				cost = g.Scale(g.Add(g.Mul(g.Shift(cost, fewest), g.Exp(g.Scale(scale, -1))), scale), 1/e.cost.Degree)
			}
			g.Minimize(g.Add(cost, g.Scale(surprise, worth/float64(max(e.rows, 1)))))
		},
	}
}

// logSpreads returns each fold's guess of the log of the error's size, from the inputs and the prediction.
func (e *Ensemble) logSpreads(g *graph.Graph, x *graph.Node) *graph.Node {
	const size, widest = 32, 5
	n := network{name: task.Spread, layers: []layer{{spec.Layer{Size: size, Units: "silu"}, (*graph.Graph).SiLU}}}
	end := g.Scope(task.Spread+".layer1", "silu")
	x = g.Clip(x, -widest, widest)
	end()
	hidden, _ := e.hidden(g, n, x, nil, 0)
	guess := e.output(g, n, hidden)
	defer g.Scope(task.Spread+".output", "")()
	return g.Add(g.Clip(guess, -widest, widest), g.StopGradient(g.Scale(e.logScale(g), 1/e.cost.Degree)))
}

// spreading fits a Laplace distribution to each held-out error, again fold by fold.
func (e *Ensemble) spreading() trainers.Stage {
	return trainers.Stage{
		Name: stages.Spread.Name, Schedule: brief(0.01, min(30/float64(max(e.rows, 1)), 1), e.rows, 600, 20), Rates: e.rates,
		Parts: map[string][]*graph.Param{heldOut(task.Spread): e.paramsOf(task.Spread)},
		Input: func(g *graph.Graph) *graph.Node {
			in := e.inputs(g, g.Input(dataset.Input))
			answers, _ := e.answers(g, in, g.Input(Fold))
			return g.Concat(in.clipped, e.mixed(g, answers).Mean)
		},
		Graph: func(g *graph.Graph) {
			x := g.Input(dataset.Input)
			_, width := graph.Dims(x)
			logs := e.logSpreads(g, x)
			defer g.Scope("cost", "")()
			errors := tiled(g, g.Abs(g.Sub(g.Columns(x, width-e.outputs, width), g.Input(dataset.Target))), e.folds)
			e.minimize(g, task.Spread, runSums(g, g.Add(g.Mul(errors, g.Exp(g.Scale(logs, -1))), logs), e.outputs))
		},
	}
}

// noise returns about the size of the gradient of a row's cost for its answer.
func (e *Ensemble) noise(g *graph.Graph, costs *graph.Node) *graph.Node {
	root := g.Sqrt(g.Abs(g.StopGradient(g.Scale(g.Mean(costs), 1/float64(e.folds)))))
	switch {
	case e.classifies():
		return g.Scale(root, 0.6)
	case e.cost.Degree == 2:
		return g.Scale(root, 2)
	}
	return g.Constant(0.7)
}
