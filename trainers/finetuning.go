package trainers

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// FineTuning trains all layers of a network on one cost, through mean-field
// propagation (Bengio et al. 2007, Algorithm 5). The top layer is the head.
type FineTuning struct {
	Schedule Schedule
	// Criterion is [layers.CrossEntropy] under the head's unit type if zero. For a
	// target of its own, Gaussian units have [layers.SquaredError].
	Criterion layers.Criterion

	// HeadEpochs come first, as a stage that trains the head alone. Of the schedule it
	// takes the optimiser, the batch and the order. What changes the inputs spares it.
	HeadEpochs int
	// HeadRate multiplies the optimiser's rates for the head. Zero means 1.
	HeadRate float64
	// HeadPenalty times the sum of the head's squared weights and biases joins the cost.
	HeadPenalty float64

	// InputDropout is the probability of dropping an input, and Dropout that of
	// dropping a hidden unit. An autoencoder's narrowest layer, its code, is spared.
	InputDropout, Dropout float64
	// InputNoise is the deviation of normal noise that training adds to the inputs.
	InputNoise float64
	// Adversarial is the Euclidean distance that training moves each row's inputs,
	// in the direction that raises its cost fastest (Goodfellow et al. 2015).
	Adversarial float64
}

// Stages returns the stage "finetune", after "finetune-head" if there are head
// epochs. The network learns to give the named field: [dataset.Target], or
// [dataset.Input] for an autoencoder.
func (f FineTuning) Stages(network layers.Stack, target string) ([]Stage, error) {
	switch {
	case len(network) == 0:
		return nil, errors.New("there are no layers to fine-tune")
	case f.HeadEpochs < 0 || !(f.HeadPenalty >= 0):
		return nil, fmt.Errorf("the head has %d epochs and a penalty of %g; expected 0 or more", f.HeadEpochs, f.HeadPenalty)
	}
	body, head := network[:len(network)-1], network[len(network)-1]
	if f.Dropout != 0 && (len(body) == 0 || len(body) == 1 && target == dataset.Input) {
		return nil, errors.New("dropout would drop nothing: it spares an autoencoder's code, and there is no other hidden layer; use input dropout")
	}
	rate := cmp.Or(f.HeadRate, 1)
	whole := Stage{
		Name: "finetune", Schedule: f.Schedule, Graph: f.graph(network, target),
		Rates: map[string]float64{head.Weights.Name: rate, head.Bias.Name: rate},
	}
	if f.HeadEpochs == 0 {
		return []Stage{whole}, nil
	}
	if target == dataset.Input {
		return nil, errors.New("an autoencoder has no head to train alone")
	}
	f.InputDropout, f.InputNoise, f.Adversarial = f.Dropout, 0, 0 // the head's inputs are hidden units
	alone := Stage{
		Name: "finetune-head", Rates: whole.Rates,
		Schedule: Schedule{Optimizer: f.Schedule.Optimizer, Batch: f.Schedule.Batch, InOrder: f.Schedule.InOrder, Epochs: f.HeadEpochs},
		Input:    func(g *graph.Graph) *graph.Node { return body.Mean(g, g.Input(dataset.Input)) },
		Graph:    f.graph(layers.Stack{head}, target),
	}
	return []Stage{alone, whole}, nil
}

func (f FineTuning) graph(network layers.Stack, target string) graph.Definition {
	body, head := network[:len(network)-1], network[len(network)-1]
	code := -1
	for i, l := range body {
		if target == dataset.Input && (code < 0 || l.Outputs() < body[code].Outputs()) {
			code = i
		}
	}
	cost := func(g *graph.Graph, x *graph.Node, dropout float64) *graph.Node {
		for i, l := range body {
			end := l.Scope(g)
			if x = l.Mean(g, x); i != code {
				x = g.Dropout(x, dropout)
			}
			end()
		}
		if target == dataset.Input {
			markMissing(g)
			return judgeReconstruction(g, f.Criterion, head.Output(g, x), g.Input(target))
		}
		return judge(g, f.Criterion, head.Output(g, x), g.Input(target))
	}
	return func(g *graph.Graph) {
		visible, input := network[0].Visible, g.Input(dataset.Input)
		x := worsen(g, visible, input, f.Adversarial, func(x *graph.Node) *graph.Node { return cost(g, x, 0) })
		if x = corrupt(g, visible, x, f.InputDropout, f.InputNoise); x != input {
			layers.State(g, visible, input) // checks the data, which the first layer does not see
		}
		g.Minimize(cost(g, x, f.Dropout))
		if f.HeadPenalty > 0 {
			penalise(g, head, f.HeadPenalty)
		}
	}
}

func penalise(g *graph.Graph, l *layers.Dense, penalty float64) {
	defer g.Scope("penalty", "")()
	w, b := g.Param(l.Weights), g.Param(l.Bias)
	g.Minimize(g.Scale(g.Add(g.Sum(g.Mul(w, w)), g.Sum(g.Mul(b, b))), penalty))
}
