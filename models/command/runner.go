package command

import (
	"runtime/debug"

	"github.com/sirupsen/logrus"

	"github.com/strata/strata/internal/machine"
	"github.com/strata/strata/models/run"
	"github.com/strata/strata/trainers"
)

func (c *console) runner() *run.Runner {
	r := &run.Runner{Network: c.network, Note: c.note, Warn: c.warn, LimitMemory: limitMemory, Observer: trainers.Observer{
		Start: func(stage string, params, step, steps int) {
			fields := logrus.Fields{"stage": stage, "parameters": params}
			if step > 0 {
				fields["from_step"] = step
			}
			c.log.WithFields(fields).Info("training")
			c.progress.start(stage, step, steps)
		},
		Step:  c.progress.advance,
		Epoch: c.logEpoch,
		End: func(r trainers.Result) {
			c.progress.end()
			fields := logrus.Fields{"stage": r.Stage, "stop": r.Stop, "seconds": r.Seconds}
			if r.Best > 0 {
				fields["best_epoch"] = r.Best
			}
			c.log.WithFields(fields).Info("trained")
		},
	}}
	if c.world != nil {
		r.Group, r.Memory = c.world, machine.Memory()/int64(c.world.Neighbours())
	}
	return r
}

func (c *console) logEpoch(e trainers.Epoch) error {
	fields := logrus.Fields{"stage": e.Stage, "epoch": e.Epoch, "seconds": e.Seconds}
	for name, value := range e.Train {
		fields[name] = value
	}
	for name, value := range e.Validation {
		fields["validation_"+name] = value
	}
	c.log.WithFields(fields).Info("epoch")
	return nil
}

// limitMemory has garbage collected before the process outgrows its budget, of
// which the program's own code takes a part.
func limitMemory(bytes int64) {
	const codeBytes = 40e6
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), max(bytes-codeBytes, bytes/2)/10*9))
}
