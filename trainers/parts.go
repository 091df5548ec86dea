package trainers

import "slices"

// bestOfParts ends each of [Stage.Parts] on the weights of its own best epoch.
func bestOfParts(l *loop) hook {
	keep := func(metric string, restore bool) {
		for _, p := range l.program.Trained() {
			if !slices.Contains(l.stage.Parts[metric], p) {
				continue
			}
			name := "best/" + p.Name
			if l.Vectors[name] == nil {
				l.Vectors[name] = make([]float32, len(p.Value.Data))
			}
			if restore {
				copy(p.Value.Data, l.Vectors[name])
			} else {
				copy(l.Vectors[name], p.Value.Data)
			}
		}
	}
	for metric := range l.stage.Parts {
		keep(metric, false)
	}
	return hook{
		afterEpoch: func() error {
			for metric := range l.stage.Parts {
				if !slices.ContainsFunc(l.Epochs, func(e Epoch) bool { return e.Train[metric] < l.epoch.Train[metric] }) {
					keep(metric, false)
				}
			}
			return nil
		},
		onEnd: func() error {
			for metric := range l.stage.Parts {
				keep(metric, true)
			}
			return nil
		},
	}
}
