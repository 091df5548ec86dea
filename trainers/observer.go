package trainers

// Observer hears how training goes. Any function may be nil.
type Observer struct {
	// Start is told of a stage about to train: how many parameters it has, how
	// many steps it has already made, and the most that it will make (0 if unknown).
	Start func(stage string, params, step, steps int)
	// Step is called after every step, with their number so far.
	Step func(step int)
	// Epoch is called after every epoch. Its error ends training.
	Epoch func(Epoch) error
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
