package trainers

import "cmp"

// stopping ends the stage at the first limit of its schedule.
func stopping(l *loop) hook {
	s := &l.stage.Schedule
	return hook{
		afterStep: func() error {
			switch {
			case l.Steps == s.Epochs*l.batches.perEpoch:
				l.Stop = StopEpochs
			case l.Steps == s.Steps:
				l.Stop = StopSteps
			case s.Time > 0 && l.Seconds >= s.Time.Seconds():
				l.Stop = StopTime
			}
			return nil
		},
		afterEpoch: func() error {
			switch {
			case l.Stop != "":
			case s.Threshold != 0 && l.epoch.Train[l.Cost] <= s.Threshold:
				l.Stop = StopThreshold
			case s.Patience > 0 && l.epoch.Epoch-l.Best >= s.Patience:
				l.Stop = StopPatience
			}
			return nil
		},
	}
}

// mostSteps returns the limit on the steps, or 0 if there is none.
func (s Schedule) mostSteps(perEpoch int) int {
	return cmp.Or(min(s.Epochs*perEpoch, s.Steps), max(s.Epochs*perEpoch, s.Steps))
}
