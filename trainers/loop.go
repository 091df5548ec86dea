package trainers

import (
	"cmp"
	"context"
	"time"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/trainers/optimize"
)

// loop is one stage in training. It only steps: all else is a hook.
type loop struct {
	// Progress has only the vectors that hooks keep. A checkpoint adds the others.
	Progress
	epoch Epoch // the present one

	stage     Stage
	program   *graph.Program
	noise     graph.Noise
	precision graph.Precision
	batches   *batches
	metrics   *metrics
	group     *group
	weights   []float32 // all that is trained, end to end
	stepper   optimize.Stepper
	gradients map[*graph.Param][]float32 // if set, receives copies of the directions
}

// A hook has a function for each event that it joins.
type hook [onEnd + 1]func() error

type event int

const (
	onStart event = iota
	onInterrupt
	beforeStep
	afterStep
	afterEpoch
	onEnd
)

type hooks []hook

// hooks lists them in the order in which they act. cached is data after any [Stage.Input].
func (t *Trainer) hooks(ctx context.Context, l *loop, data, cached Data, earlier *Progress) hooks {
	ctx = context.WithoutCancel(ctx) // a checkpoint can only follow a whole epoch's record
	guard := &divergence{loop: l, train: cached.Train, resumed: earlier != nil}
	swapInAverage, swapOutAverage := averaging(l)
	return hooks{
		t.checkpoints(l, earlier, guard.checkWeights),
		swapInAverage,
		validation(ctx, l, cached.Validation),
		guard.hook(ctx),
		measurement(ctx, l, data),
		bestEpoch(l),
		bestOfParts(l),
		swapOutAverage,
		stopping(l),
		t.Observer.paramsHook(l),
		t.Observer.hook(l),
	}
}

func (all hooks) call(e event) error {
	for i := range all {
		if f := all[i][e]; f != nil {
			if err := f(); err != nil {
				return err
			}
		}
	}
	return nil
}

// run is the one training loop.
func (l *loop) run(ctx context.Context, hooks hooks) error {
	if err := hooks.call(onStart); err != nil {
		return err
	}
	start := time.Now().Add(-time.Duration(l.Seconds * float64(time.Second)))
	for l.Stop == "" {
		if err := l.group.interruption(ctx); err != nil {
			return cmp.Or(hooks.call(onInterrupt), err)
		}
		if err := hooks.call(beforeStep); err != nil {
			return err
		}
		if err := l.step(); err != nil {
			return err
		}
		if err := l.synchronise(ctx, time.Since(start).Seconds()); err != nil {
			return err
		}
		if err := hooks.call(afterStep); err != nil {
			return err
		}
		if l.Stop != "" || l.Steps%l.batches.perEpoch == 0 {
			l.endEpoch()
			if err := hooks.call(afterEpoch); err != nil {
				return err
			}
		}
	}
	return hooks.call(onEnd)
}

func (l *loop) step() (err error) {
	schedule, perEpoch := &l.stage.Schedule, l.batches.perEpoch
	at := optimize.Clock{Step: l.Steps, Epoch: l.Steps / perEpoch, Steps: cmp.Or(schedule.Epochs*perEpoch, schedule.Steps)}
	var order uint64
	if !schedule.InOrder {
		order = l.noise.Named("order").Bits(uint64(at.Epoch)) | 1
	}
	if err := l.batches.read(at.Step%perEpoch, order, l.group); err != nil {
		return err
	}
	l.metrics.counted = false
	if l.epoch.Rate, err = l.stepper.Step(at); err != nil {
		return err
	}
	l.program.Constrain()
	l.Steps++
	return nil
}

// evaluate runs the graph on the present batch, whenever the optimiser asks.
func (l *loop) evaluate(update func(p *graph.Param, offset int, direction []float32)) (cost float64, err error) {
	results, err := l.program.Run(l.batches.batch, graph.Step{
		Noise: l.noise.Split(uint64(l.Steps)), FirstRow: l.batches.first, Update: update, Sparse: l.stage.Schedule.lazy(), Precision: l.precision,
	})
	if err != nil {
		return 0, err
	}
	l.metrics.count(results)
	return results.Cost(), nil
}

// synchronise gives all processes the same clock, metrics and weights, so that their hooks decide alike.
func (l *loop) synchronise(ctx context.Context, seconds float64) (err error) {
	if !l.group.synchronises(l.Steps) {
		return nil
	}
	if l.Seconds, err = l.group.exchange(ctx, seconds, l.metrics.pending); err != nil {
		return err
	}
	l.metrics.flush(l.Sums)
	if l.group.every > 1 {
		err = l.group.average(l.weights)
		l.program.Constrain()
	}
	return err
}

func (l *loop) endEpoch() {
	rows := cmp.Or(l.Steps%l.batches.perEpoch*l.batches.size, l.batches.source.Len())
	l.epoch = Epoch{Stage: l.stage.Name, Epoch: len(l.Epochs) + 1, Steps: l.Steps, Seconds: l.Seconds, Rate: l.epoch.Rate, Train: map[string]float64{}}
	for name, sum := range l.Sums {
		l.epoch.Train[name] = sum / float64(rows)
	}
	clear(l.Sums)
}
