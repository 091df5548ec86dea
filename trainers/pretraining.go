package trainers

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// Method is a way to pretrain one layer.
type Method interface {
	// Train adds to a graph what trains l on its input x and reports how that
	// goes. It returns l.Output(g, x).
	Train(g *graph.Graph, l *layers.Dense, x *graph.Node) layers.Output
}

// Lesson says how one layer is pretrained.
type Lesson struct {
	// Method is nil to leave the layer as it is.
	Method   Method
	Schedule Schedule
	// Rate multiplies the optimiser's rate for this layer. Zero means 1.
	Rate float64
	// BiasFromData starts the visible bias where it gives the mean of the layer's
	// input. A bias that is shared with the layer below stays as it is.
	BiasFromData bool
}

// Pretraining trains a stack from the bottom up, each layer on the output of
// those below it (Bengio et al. 2007, Algorithms 2, 3 and 7).
type Pretraining struct {
	// Lessons has one for each layer. The last also serves any layers above it.
	Lessons []Lesson
	// Sample passes sampled states upward, drawn afresh for each step, in place of means.
	Sample bool
	// ShareBiases takes the hidden bias of the layer below as a layer's visible
	// bias, and so goes on training it.
	ShareBiases bool
	// Together trains all layers at once, in one stage with one schedule. Each
	// metric is then the sum over the layers.
	Together bool
	// Track applies to the layers that train as RBMs, or with Together to the top one of them.
	Track Track
}

// Stages returns the stages "pretrain-1", "pretrain-2" and so on, or the one stage
// "pretrain" for Together. Frozen layers have none.
func (p Pretraining) Stages(stack layers.Stack) ([]Stage, error) {
	if len(p.Lessons) > len(stack) {
		return nil, fmt.Errorf("there are %d lessons for %d layers", len(p.Lessons), len(stack))
	}
	var taught []int
	for i, l := range stack {
		if len(p.Lessons) > 0 && p.lesson(i).Method != nil && !l.Weights.Frozen {
			taught = append(taught, i)
		}
	}
	for _, i := range taught {
		if err := p.Track.check(stack[:i+1]); err != nil && isRBM(p.lesson(i).Method) {
			return nil, err
		}
	}
	if p.Together && len(taught) > 0 {
		for _, i := range taught {
			if !reflect.DeepEqual(p.lesson(i).Schedule, p.lesson(taught[0]).Schedule) {
				return nil, errors.New("layers that train together need the same schedule; only their methods and rates may differ")
			}
		}
		return []Stage{p.stage("pretrain", stack, taught)}, nil
	}
	var stages []Stage
	for _, i := range taught {
		stages = append(stages, p.stage(fmt.Sprint("pretrain-", i+1), stack, []int{i}))
	}
	return stages, nil
}

func (p Pretraining) lesson(layer int) Lesson { return p.Lessons[min(layer, len(p.Lessons)-1)] }

// stage trains the taught layers, and passes the input through the others.
func (p Pretraining) stage(name string, stack layers.Stack, taught []int) Stage {
	stage := Stage{Name: name, Schedule: p.lesson(taught[0]).Schedule, Rates: map[string]float64{}}
	first := 0
	if taught[0] > 0 && !p.Sample && !p.ShareBiases {
		first = taught[0]
		stage.Input = func(g *graph.Graph) *graph.Node { return stack[:first].Mean(g, g.Input(dataset.Input)) }
	}
	stage.Graph = func(g *graph.Graph) {
		x := g.Input(dataset.Input)
		if first == 0 {
			markMissing(g)
		}
		for i, l := range stack[:slices.Max(taught)+1] {
			switch {
			case slices.Contains(taught, i):
				x = p.upward(g, l, p.lesson(i).Method.Train(g, p.pupil(stack, i), x))
			case i >= first:
				x = p.upward(g, l, l.Output(g, x))
			}
		}
	}
	for _, i := range taught {
		rate := cmp.Or(p.lesson(i).Rate, 1)
		stage.Rates[temporaryName(stack[i])+".weights"], stage.Rates[temporaryName(stack[i])+".bias"] = rate, rate
		for _, param := range p.pupil(stack, i).Params() {
			stage.Rates[param.Name] = cmp.Or(stage.Rates[param.Name], rate)
		}
		if p.Track != TrackNothing && isRBM(p.lesson(i).Method) {
			stage.Measure = p.Track.measure(append(slices.Clone(stack[:i]), p.pupil(stack, i)))
		}
	}
	stage.Before = func(train dataset.Source) (err error) {
		for _, i := range taught {
			if err == nil && p.lesson(i).BiasFromData && (i == 0 || !p.ShareBiases) {
				err = biasFromData(stack[:i+1], train)
			}
		}
		return err
	}
	stage.After = func() {
		for _, i := range taught {
			copy(stack[i].VisibleBias.Value.Data, p.pupil(stack, i).VisibleBias.Value.Data)
		}
	}
	return stage
}

// markMissing keeps the input's missing entries out of the costs, where the data says which they are.
func markMissing(g *graph.Graph) {
	if g.Has(dataset.Missing) {
		g.MarkMissing(g.Input(dataset.Input), g.Input(dataset.Missing))
	}
}

// pupil returns layer i as its method sees it.
func (p Pretraining) pupil(stack layers.Stack, i int) *layers.Dense {
	l := *stack[i]
	if p.ShareBiases && i > 0 {
		l.VisibleBias = stack[i-1].Bias
	}
	return &l
}

// upward returns the next layer's input, through which nothing is trained.
func (p Pretraining) upward(g *graph.Graph, l *layers.Dense, out layers.Output) *graph.Node {
	defer l.Scope(g)()
	if p.Sample {
		return out.Sample(g)
	}
	return g.StopGradient(out.Mean)
}
