package optimize

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

// objective returns a cost and its gradient.
type objective func(x []float64) (float64, []float64)

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i := range x {
		wide[i] = float64(x[i])
	}
	return wide
}

// problem presents f as blocks of one value, of which the last is a bias.
func problem(f objective, start ...float32) Problem {
	p := Problem{X: start, HasCost: true}
	for i := range start {
		p.Blocks = append(p.Blocks, Block{Name: "x", Offset: i, Rows: 1, Cols: 1, Bias: i == len(start)-1, Rate: 1})
	}
	p.Evaluate = func(sink Sink) (float64, error) {
		cost, gradient := f(widen(p.X))
		for i, g := range gradient {
			sink(&p.Blocks[i], i, []float32{float32(g)})
		}
		return cost, nil
	}
	return p
}

// bowl has its minimum at 1, 1, ..., and the curvatures 1, 3, 9 and so on.
func bowl(x []float64) (cost float64, gradient []float64) {
	for i := range x {
		curvature := math.Pow(3, float64(i))
		cost, gradient = cost+curvature*(x[i]-1)*(x[i]-1)/2, append(gradient, curvature*(x[i]-1))
	}
	return cost, gradient
}

func rosenbrock(x []float64) (float64, []float64) {
	a, b := 1-x[0], x[1]-x[0]*x[0]
	return a*a + 100*b*b, []float64{-2*a - 400*x[0]*b, 200 * b}
}

// steps takes so many, two to an epoch, and returns their rates.
func steps(t *testing.T, o Optimizer, p Problem, n int) (rates []float64) {
	t.Helper()
	stepper, err := o.Start(p)
	for i := 0; i < n && err == nil; i++ {
		var rate float64
		rate, err = stepper.Step(Clock{Step: i, Epoch: i / 2, Steps: n})
		rates = append(rates, rate)
	}
	if err != nil {
		t.Fatal(err)
	}
	return rates
}

func within(t *testing.T, tolerance float64, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("got %.7g; expected %.7g", got, want)
	}
}

func TestSGDAgreesWithItsFormula(t *testing.T) {
	for _, o := range []SGD{
		{Rate: 0.02, BiasRate: 0.02},
		{Rate: 0.02, BiasRate: 0.05, Decay: 0.3},
		{Rate: 0.02, BiasRate: 0.05, Decay: 0.3, Momentum: 0.9, InitialMomentum: 0.5, InitialEpochs: 2},
		{Rate: 0.02, BiasRate: 0.02, InitialMomentum: 0.5, InitialEpochs: 2},
	} {
		p := problem(bowl, -1, 3, 0.5)
		p.Blocks[1].Rate = 2
		x, velocity := widen(p.X), make([]float64, 3)
		steps(t, o, p, 10)
		rates, decays := []float64{o.Rate, 2 * o.Rate, o.BiasRate}, []float64{o.Decay, o.Decay, 0}
		for step := range 10 {
			momentum := o.Momentum
			if step < 2*o.InitialEpochs {
				momentum = o.InitialMomentum
			}
			_, g := bowl(x)
			for i := range x {
				velocity[i] = momentum*velocity[i] - rates[i]*(g[i]+decays[i]*x[i])
				x[i] += velocity[i]
			}
		}
		within(t, 1e-5, widen(p.X), x)
	}
}

func TestAdamAgreesWithItsFormula(t *testing.T) {
	for o, betas := range map[Adam][2]float64{
		{Rate: 0.05}: {0.9, 0.999},
		{Rate: 0.05, Beta1: 0.5, Beta2: 0.8, Decay: 0.3, Anneal: Anneal{Shape: Linear}}: {0.5, 0.8},
	} {
		p := problem(bowl, -1, 3, 0.5)
		p.Blocks[1].Rate = 2
		x, m, v := widen(p.X), make([]float64, 3), make([]float64, 3)
		factors, decays := []float64{1, 2, 1}, []float64{o.Decay, o.Decay, 0}
		for step, rate := range steps(t, o, p, 10) {
			_, g := bowl(x)
			for i := range x {
				m[i], v[i] = betas[0]*m[i]+(1-betas[0])*g[i], betas[1]*v[i]+(1-betas[1])*g[i]*g[i]
				mean, square := m[i]/(1-math.Pow(betas[0], float64(step+1))), v[i]/(1-math.Pow(betas[1], float64(step+1)))
				x[i] -= factors[i] * rate * (mean/(math.Sqrt(square)+1e-8) + decays[i]*x[i])
			}
		}
		within(t, 2e-5, widen(p.X), x)
	}
}

func TestRatesWarmUpAndFall(t *testing.T) {
	for anneal, want := range map[Anneal][]float64{
		{}:                            {1, 1, 1},
		{Warmup: 0.5}:                 {0.5, 1, 1, 1},
		{Shape: Linear}:               {1, 0.75, 0.5, 0.25},
		{Warmup: 0.34, Shape: Linear}: {0.5, 1, 1, 0.75, 0.5, 0.25},
		{Shape: Cosine}:               {1, 0.75, 0.25},
	} {
		// Under a constant slope of −1, x is the sum of the rates.
		p := problem(func([]float64) (float64, []float64) { return 0, []float64{-1} }, 0)
		within(t, 1e-12, steps(t, SGD{Rate: 1, Anneal: anneal}, p, len(want)), want)
		total := 0.0
		for _, rate := range want {
			total += rate
		}
		within(t, 1e-6, widen(p.X), []float64{total})
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, o := range map[string]Optimizer{
		"rate of SGD is 0": SGD{}, "rate of Adam is NaN": Adam{Rate: math.NaN()}, "momentum of SGD is 1": SGD{Rate: 1, Momentum: 1},
		"beta2": Adam{Rate: 1, Beta2: 1}, "decay": Adam{Rate: 1, Decay: -1}, "line searches": CG{LineSearches: -1},
		"warm-up": SGD{Rate: 1, Anneal: Anneal{Warmup: 1}}, "cannot have one of its own": CG{},
		"epochs or steps": SGD{Rate: 1, Anneal: Anneal{Shape: Linear}},
	} {
		p := problem(bowl, 0)
		p.Blocks[0].Rate = 2
		stepper, err := o.Start(p)
		if err == nil {
			_, err = stepper.Step(Clock{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; expected one with %q", err, want)
		}
	}
}

// Steepest descent would need hundreds of searches for either.
func TestCGFindsMinima(t *testing.T) {
	quadratic, valley := problem(bowl, 0, 0, 0, 0, 0), problem(rosenbrock, -1.2, 1)
	steps(t, CG{LineSearches: 15}, quadratic, 1)
	within(t, 1e-3, widen(quadratic.X), []float64{1, 1, 1, 1, 1})
	steps(t, CG{LineSearches: 30}, valley, 1)
	within(t, 1e-3, widen(valley.X), []float64{1, 1})
}

// traced also appends each point that f is evaluated at to a list.
func traced(f objective, points *[][]float64) objective {
	return func(x []float64) (float64, []float64) {
		*points = append(*points, x)
		return f(x)
	}
}

func TestCGStartsEachSearchAsDescribed(t *testing.T) {
	var first, both [][]float64
	one, two := problem(traced(rosenbrock, &first), -1.2, 1), problem(traced(rosenbrock, &both), -1.2, 1)
	x0 := widen(one.X)
	steps(t, CG{LineSearches: 1}, one, 1)
	steps(t, CG{LineSearches: 2}, two, 1)
	dot := func(a, b []float64) float64 { return a[0]*b[0] + a[1]*b[1] }
	x1 := widen(one.X)
	_, g0 := rosenbrock(x0)
	_, g1 := rosenbrock(x1)

	step := 1 / (1 + dot(g0, g0))
	within(t, 1e-6, first[1], []float64{x0[0] - step*g0[0], x0[1] - step*g0[1]})

	beta := (dot(g1, g1) - dot(g1, g0)) / dot(g0, g0)
	d := []float64{-g1[0] - beta*g0[0], -g1[1] - beta*g0[1]}
	if dot(g1, d) >= 0 {
		d = []float64{-g1[0], -g1[1]}
	}
	step = (x0[0] - x1[0]) / g0[0] * min(10, -dot(g0, g0)/dot(g1, d))
	within(t, 1e-5, both[len(first)], []float64{x1[0] + step*d[0], x1[1] + step*d[1]})
}

func TestCGStopsWhereItCannotGain(t *testing.T) {
	for name, c := range map[string]struct {
		f           objective
		evaluations int
	}{
		"at the minimum":      {func([]float64) (float64, []float64) { return 0, []float64{0} }, 1},
		"two failed searches": {func(x []float64) (float64, []float64) { return x[0], []float64{-1} }, 1 + 2*20},
		"no finite cost":      {func([]float64) (float64, []float64) { return math.NaN(), []float64{1} }, 1},
	} {
		var points [][]float64
		p := problem(traced(c.f, &points), 2)
		if steps(t, CG{LineSearches: 10}, p, 1); p.X[0] != 2 || len(points) != c.evaluations {
			t.Errorf("%s: moved to %g in %d evaluations; expected 2 and %d", name, p.X[0], len(points), c.evaluations)
		}
	}
}

func TestCGGoesBackWhenAnEvaluationFails(t *testing.T) {
	p, failure := problem(bowl, 5), errors.New("failure")
	evaluate := p.Evaluate
	p.Evaluate = func(sink Sink) (float64, error) {
		if p.X[0] != 5 {
			return 0, failure
		}
		return evaluate(sink)
	}
	stepper, _ := CG{}.Start(p)
	if _, err := stepper.Step(Clock{}); !errors.Is(err, failure) || p.X[0] != 5 {
		t.Errorf("the error is %v, and x %g", err, p.X[0])
	}
}

func TestLineSearchKeepsItsRules(t *testing.T) {
	for name, f := range map[string]func(t float64) (cost, slope float64){
		"parabola": func(t float64) (float64, float64) { return (t - 2) * (t - 2), 2 * (t - 2) },
		"quartic":  func(t float64) (float64, float64) { return t*t*t*t - t, 4*t*t*t - 1 },
		"hump":     func(t float64) (float64, float64) { return -t / (t*t + 2), (t*t - 2) / (t*t + 2) / (t*t + 2) },
		"wall":     func(t float64) (float64, float64) { return -t - math.Log(3-t), -1 + 1/(3-t) },
	} {
		for _, first := range []float64{1e-4, 0.1, 1, 30, 1000} {
			var tried []point
			evaluate := func(step float64) point {
				cost, slope := f(step)
				tried = append(tried, point{step, cost, slope})
				return tried[len(tried)-1]
			}
			start := evaluate(0)
			found, ok := searchLine(evaluate, start, first)
			decreased := func(p point) bool { return p.cost <= start.cost+0.05*p.step*start.slope }
			if !ok || !decreased(found) || math.Abs(found.slope) > -0.1*start.slope || found != tried[len(tried)-1] {
				t.Errorf("%s from %g: %+v does not meet the conditions", name, first, found)
			}
			low, high := 0.0, math.Inf(1)
			for i := 1; i < len(tried)-1; i++ {
				p, next := tried[i], tried[i+1].step
				if p.finite() && (!decreased(p) || p.slope > 0) {
					high = p.step
				} else if p.finite() {
					low = p.step
				}
				least, most := low+0.1*(high-low), high-0.1*(high-low)
				if !p.finite() {
					least, most = (low+p.step)/2, (low+p.step)/2
				} else if math.IsInf(high, 1) {
					least, most = p.step, 3*p.step
				}
				if !(next >= least*(1-1e-12) && next <= most*(1+1e-12)) {
					t.Errorf("%s from %g: step %d is %g; expected %g to %g", name, first, i+1, next, least, most)
				}
			}
		}
	}
}

func TestInterpolationIsExactForItsPolynomials(t *testing.T) {
	cubic := func(t float64) point { return point{t, t*t*t - 3*t, 3*t*t - 3} }
	parabola := func(t float64) point { return point{t, t*t - 2*t, 2*t - 2} }
	within(t, 1e-12, []float64{
		interpolate(cubic(0), cubic(1.5), 0), extrapolate(cubic(0), cubic(0.5)), interpolate(parabola(0), parabola(5), 0),
	}, []float64{1, 1, 1})
}
