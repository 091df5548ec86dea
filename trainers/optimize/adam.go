package optimize

import (
	"cmp"
	"math"

	"github.com/strata/strata/internal/kernel"
)

const adamEpsilon = 1e-8

// Adam is AdamW (Kingma and Ba 2015; Loshchilov and Hutter 2019). With m and v
// the running means of the direction and its square, corrected for starting at zero:
//
//	w ← w − Rate·(m / (√v + 1e-8) + Decay·w)
type Adam struct {
	Rate float64
	// Beta1 and Beta2 are how much of m and v each step keeps. Zero means 0.9 and 0.999.
	Beta1, Beta2 float64
	// Decay spares the biases.
	Decay  float64
	Anneal Anneal
}

// Start implements [Optimizer].
func (o Adam) Start(p Problem) (Stepper, error) {
	o.Beta1, o.Beta2 = cmp.Or(o.Beta1, 0.9), cmp.Or(o.Beta2, 0.999)
	if err := check("Adam", positive("rate", o.Rate), share("beta1", o.Beta1), share("beta2", o.Beta2),
		notNegative("decay", o.Decay), share("warm-up", o.Anneal.Warmup)); err != nil {
		return nil, err
	}
	a := &adam{Adam: o, problem: p, mean: make([]float32, len(p.X)), square: make([]float32, len(p.X))}
	a.sink = a.update
	return a, nil
}

// Lazy implements [Lazy].
func (Adam) Lazy() {}

type adam struct {
	Adam
	problem      Problem
	sink         Sink
	mean, square []float32

	rate, meanBias, rootBias float64 // of the present step
}

func (a *adam) Step(at Clock) (float64, error) {
	factor, err := a.Anneal.factor(at)
	if err != nil {
		return 0, err
	}
	t := float64(at.Step + 1)
	a.rate, a.meanBias, a.rootBias = a.Rate*factor, 1-math.Pow(a.Beta1, t), math.Sqrt(1-math.Pow(a.Beta2, t))
	_, err = a.problem.Evaluate(a.sink)
	return a.rate, err
}

func (a *adam) coefficients(b *Block) kernel.AdamStep {
	rate := a.rate * b.Rate
	step := kernel.AdamStep{
		Rate: float32(rate * a.rootBias / a.meanBias), Epsilon: float32(adamEpsilon * a.rootBias),
		Beta1: float32(a.Beta1), Beta2: float32(a.Beta2), Shrink: 1,
	}
	if !b.Bias {
		step.Shrink = float32(1 - rate*a.Decay)
	}
	return step
}

func (a *adam) update(b *Block, offset int, direction []float32) {
	step, end := a.coefficients(b), offset+len(direction)
	kernel.Adam(a.problem.X[offset:end], a.mean[offset:end], a.square[offset:end], direction, &step)
}

func (a *adam) State() map[string][]float32 {
	return map[string][]float32{"mean": a.mean, "square": a.square}
}
