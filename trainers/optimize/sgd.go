package optimize

import (
	"cmp"

	"github.com/strata/strata/internal/kernel"
)

// SGD is stochastic gradient descent with momentum:
//
//	velocity ← Momentum·velocity − Rate·(direction + Decay·w)
//	w ← w + velocity
type SGD struct {
	Rate float64
	// BiasRate is the rate for biases. Zero means Rate.
	BiasRate float64
	Momentum float64
	// InitialMomentum stands in for Momentum during the first InitialEpochs.
	InitialMomentum float64
	InitialEpochs   int
	// Decay spares the biases.
	Decay  float64
	Anneal Anneal
}

// Start implements [Optimizer].
func (o SGD) Start(p Problem) (Stepper, error) {
	if err := check("SGD", positive("rate", o.Rate), notNegative("bias rate", o.BiasRate), notNegative("decay", o.Decay),
		share("momentum", o.Momentum), share("initial momentum", o.InitialMomentum),
		notNegative("number of initial epochs", float64(o.InitialEpochs)), share("warm-up", o.Anneal.Warmup)); err != nil {
		return nil, err
	}
	s := &sgd{SGD: o, problem: p}
	s.sink = s.update
	if o.Momentum > 0 || o.InitialMomentum > 0 {
		s.velocity = make([]float32, len(p.X))
	}
	return s, nil
}

// Lazy implements [Lazy].
func (SGD) Lazy() {}

type sgd struct {
	SGD
	problem  Problem
	sink     Sink
	velocity []float32

	factor, momentum float64 // of the present step
}

func (s *sgd) Step(at Clock) (rate float64, err error) {
	if s.factor, err = s.Anneal.factor(at); err != nil {
		return 0, err
	}
	s.momentum = s.Momentum
	if at.Epoch < s.InitialEpochs {
		s.momentum = s.InitialMomentum
	}
	_, err = s.problem.Evaluate(s.sink)
	return s.Rate * s.factor, err
}

func (s *sgd) update(b *Block, offset int, direction []float32) {
	rate, decay, end := s.Rate, s.Decay, offset+len(direction)
	if b.Bias {
		rate, decay = cmp.Or(s.BiasRate, s.Rate), 0
	}
	rate *= s.factor * b.Rate
	if s.velocity == nil {
		kernel.Descend(s.problem.X[offset:end], direction, float32(rate), float32(decay))
		return
	}
	kernel.Momentum(s.problem.X[offset:end], s.velocity[offset:end], direction, float32(rate), float32(s.momentum), float32(decay))
}

func (s *sgd) State() map[string][]float32 {
	if s.velocity == nil {
		return nil
	}
	return map[string][]float32{"velocity": s.velocity}
}
