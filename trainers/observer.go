package trainers

import "github.com/strata/strata/graph"

// Observer hears how training goes. Any function may be nil.
type Observer struct {
	// Start is told of a stage about to train: how many parameters it has, how
	// many steps it has already made, and the most that it will make (0 if unknown).
	Start func(stage string, params, step, steps int)
	// Step is called after every step, with their number so far.
	Step func(step int)
	// Epoch is called after every epoch. Its error ends training.
	Epoch func(Epoch) error
	// Params is called after every epoch, with the trained parameters and the gradient of
	// each in the epoch's last step. An epoch that was cut short has empty gradients.
	// Both are valid during the call. Its error ends training.
	Params func(e Epoch, params []*graph.Param, gradients [][]float32) error
	// End is called after the last epoch of a stage that did not fail.
	End func(Result)
}

func (o Observer) hook(l *loop) (h hook) {
	if o.Start != nil {
		h[onStart] = func() error {
			o.Start(l.stage.Name, len(l.weights), l.Steps, l.stage.Schedule.mostSteps(l.batches.perEpoch))
			return nil
		}
	}
	if o.Step != nil {
		h[afterStep] = func() error { o.Step(l.Steps); return nil }
	}
	if o.Epoch != nil {
		h[afterEpoch] = func() error { return o.Epoch(l.epoch) }
	}
	if o.End != nil {
		h[onEnd] = func() error { o.End(l.Result); return nil }
	}
	return h
}

// paramsHook has the loop copy the gradients of an epoch's last step, which are otherwise never stored.
func (o Observer) paramsHook(l *loop) (h hook) {
	if o.Params == nil {
		return h
	}
	params := l.program.Trained()
	h[beforeStep] = func() error {
		if next := l.Steps + 1; next%l.batches.perEpoch == 0 || next == l.stage.Schedule.Steps {
			l.gradients = map[*graph.Param][]float32{}
			for _, p := range params {
				l.gradients[p] = make([]float32, len(p.Value.Data))
			}
		}
		return nil
	}
	h[afterEpoch] = func() error {
		gradients := make([][]float32, len(params))
		for i, p := range params {
			gradients[i] = l.gradients[p]
		}
		l.gradients = nil
		return o.Params(l.epoch, params, gradients)
	}
	return h
}
