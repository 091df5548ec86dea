package trainers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Checkpoint is all that a [Trainer] needs to go on exactly where it was.
type Checkpoint struct {
	// Stages lists the finished stages, and then the one in progress.
	Stages []Progress `json:"stages"`
}

// Progress is the state of one stage.
type Progress struct {
	Result
	// Sums holds the metrics of the unfinished epoch, summed over its rows.
	Sums map[string]float64 `json:"sums,omitempty"`
	// InitialCost is the measure for divergence.
	InitialCost float64 `json:"initial_cost"`
	// Vectors holds the trained parameters and, until the stage ends, the state
	// of the optimiser and the graph, and the best and the averaged weights.
	Vectors map[string][]float32 `json:"-"`
}

// checkpoints resumes from earlier, if that is set, and saves at intervals and on an interruption.
func (t *Trainer) checkpoints(l *loop, earlier *Progress, checkWeights func() error) (h hook) {
	if earlier != nil {
		h[onStart] = func() error { return restore(l, earlier) }
	}
	if t.Save == nil {
		return h
	}
	save := func() error {
		if !l.group.synchronises(l.Steps) {
			return nil
		}
		if err := checkWeights(); err != nil {
			return err
		}
		if err := t.Save(&Checkpoint{Stages: append(slices.Clip(t.finished), snapshot(l))}); err != nil {
			return fmt.Errorf("saving a checkpoint: %w", err)
		}
		t.saved = time.Now()
		return nil
	}
	h[onInterrupt], h[beforeStep] = save, func() error {
		if t.saved.IsZero() {
			t.saved = time.Now()
		}
		if time.Since(t.saved) < cmp.Or(t.Interval, time.Minute) {
			return nil
		}
		return save()
	}
	return h
}

// snapshot returns the loop's state. Its vectors are the loop's own storage.
func snapshot(l *loop) Progress {
	p := Progress{Result: l.Result, Sums: maps.Clone(l.Sums), InitialCost: l.InitialCost, Vectors: map[string][]float32{}}
	for _, param := range l.program.Trained() {
		p.Vectors["param/"+param.Name] = param.Value.Data
	}
	if l.stepper == nil || l.Stop != "" {
		return p
	}
	for _, state := range l.program.State() {
		p.Vectors["state/"+state.Name] = state.Value.Data
	}
	for name, vector := range l.stepper.State() {
		p.Vectors["optimizer/"+name] = vector
	}
	maps.Copy(p.Vectors, l.Vectors)
	return p
}

func restore(l *loop, from *Progress) error {
	if from.Stage != l.stage.Name {
		return fmt.Errorf("the checkpoint has the stage %q here; resume with the settings that wrote it", from.Stage)
	}
	whole := from.Steps / l.batches.perEpoch
	if from.Steps < 0 || from.Best < 0 || from.Best > len(from.Epochs) || from.Stop == "" && whole != len(from.Epochs) {
		return fmt.Errorf("the checkpoint's %d steps and %d epochs don't fit %d steps an epoch; resume with the data and settings that wrote it",
			from.Steps, len(from.Epochs), l.batches.perEpoch)
	}
	if most := l.stage.Schedule.mostSteps(l.batches.perEpoch); from.Stop == "" && most > 0 && from.Steps >= most {
		return fmt.Errorf("the checkpoint has %d steps and more to go, but the schedule ends after %d; resume with the settings that wrote it", from.Steps, most)
	}
	vectors := snapshot(l).Vectors
	for name, vector := range vectors {
		if len(from.Vectors[name]) != len(vector) {
			return fmt.Errorf("the checkpoint has %d values of %s, but %d are needed; resume with the settings that wrote it",
				len(from.Vectors[name]), name, len(vector))
		}
	}
	for name, vector := range vectors {
		copy(vector, from.Vectors[name])
	}
	l.Result, l.InitialCost = from.Result, from.InitialCost
	l.Epochs = slices.Clone(from.Epochs)
	maps.Copy(l.Sums, from.Sums)
	return nil
}

// Finished returns a checkpoint of the stages that have ended. It needs [Trainer.Save] to be set.
func (t *Trainer) Finished() *Checkpoint { return &Checkpoint{Stages: slices.Clip(t.finished)} }
