package trainers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/rbmgraph"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// family draws rows with samplers of its own, around means that are low or high.
type family struct {
	units     layers.Units
	low, high float64
	draw      func(random *rand.Rand, row []float32, means vector)
}

func independent(draw func(random *rand.Rand, mean float64) float64) func(*rand.Rand, []float32, vector) {
	return func(random *rand.Rand, row []float32, means vector) {
		for j, mean := range means {
			row[j] = float32(draw(random, mean))
		}
	}
}

func words(count int) func(*rand.Rand, []float32, vector) {
	return func(random *rand.Rand, row []float32, means vector) {
		for drawn := 0; drawn < count; {
			if j := random.IntN(len(row)); random.Float64() < means[j] {
				row[j]++
				drawn++
			}
		}
	}
}

const familyCols = 16

var (
	coins = family{layers.Binary{}, 0.1, 0.9, independent(func(r *rand.Rand, p float64) float64 { return math.Floor(r.Float64() + p) })}
	// truncatedMean is the mean on [0, 1] of a density proportional to e^(−5x).
	truncatedMean = 0.2 - 1/math.Expm1(5)
	families      = []family{
		coins,
		{layers.Gaussian{}, -1, 1, independent(func(r *rand.Rand, mean float64) float64 { return mean + r.NormFloat64() })},
		{layers.LearnedGaussian{}, -0.5, 0.5, independent(func(r *rand.Rand, mean float64) float64 { return mean + r.NormFloat64()/2 })},
		{layers.Exponential{}, 0.3, 2, independent(func(r *rand.Rand, mean float64) float64 { return mean * r.ExpFloat64() })},
		{layers.TruncatedExponential{}, truncatedMean, 1 - truncatedMean, independent(func(r *rand.Rand, mean float64) float64 {
			return math.Abs(math.Round(mean) - math.Mod(r.ExpFloat64()/5, 1))
		})},
		{layers.Softmax{}, 0.2 / familyCols, 1.8 / familyCols, words(20)},
	}
)

// mixture returns rows from two opposite patterns, and the mean that each was drawn around.
func (f family) mixture(seed uint64, rows int) (x dataset.Matrix, means []vector) {
	random := rand.New(rand.NewPCG(seed, 2))
	x = dataset.NewMatrix(rows, familyCols)
	for i := range rows {
		means = append(means, tabulate(familyCols, func(j int) float64 { return []float64{f.low, f.high}[(i+j)%2] }))
		f.draw(random, x.Row(i), means[i])
	}
	return x, means
}

// unexplained trains a layer, and returns the squared distance of fresh rows'
// reconstructions from their true means, as a share of that of the overall mean.
func (f family) unexplained(t *testing.T, hidden layers.Units, size int, method trainers.Method) float64 {
	l := must(layers.New(layers.Config{Name: "layer", Inputs: familyCols, Outputs: size, Visible: f.units, Hidden: hidden}))
	x, _ := f.mixture(1, 1000)
	s := trainers.Schedule{Optimizer: optimize.Adam{Rate: 0.03, Anneal: optimize.Anneal{Shape: optimize.Linear}}, Batch: 50, Epochs: 30}
	train(t, dataset.Set{dataset.Input: x}, pretraining(layers.Stack{l}, method, s))

	x, means := f.mixture(2, 200)
	got := apply(x, func(g *graph.Graph, x *graph.Node) *graph.Node {
		return l.Tied("down").Output(g, l.Mean(g, x)).Value(g)
	})
	total := 0.0
	for i, row := range means {
		for j, mean := range row {
			total += math.Pow(float64(got.Row(i)[j])-mean, 2)
		}
	}
	spread := (f.high - f.low) / 2
	return total / float64(len(x.Data)) / (spread * spread)
}

var unsupervised = map[string]trainers.Method{"rbm": trainers.RBM{}, "appendix rbm": appendixRBM, "autoassociator": trainers.Autoassociator{}}

func TestEachVisibleTypeLearnsItsOwnFamily(t *testing.T) {
	for _, f := range families {
		for name, method := range unsupervised {
			t.Run(f.units.Name()+"/"+name, func(t *testing.T) {
				if share := f.unexplained(t, layers.Binary{}, 1, method); !(share < 0.15) {
					t.Errorf("%.2f of the patterns is unexplained", share)
				}
			})
		}
	}
}

func TestEachHiddenTypeLearns(t *testing.T) {
	for _, hidden := range []layers.Units{
		layers.Binary{}, layers.Gaussian{}, layers.Exponential{}, layers.TruncatedExponential{}, layers.Categorical{}, layers.Rectified{},
	} {
		for name, method := range unsupervised {
			t.Run(hidden.Name()+"/"+name, func(t *testing.T) {
				most := 0.15
				if hidden == (layers.Exponential{}) {
					most = 0.5 // its mean, −1/a, magnifies the noise in the pattern that turns it on
				}
				if share := coins.unexplained(t, hidden, 2, method); !(share < most) {
					t.Errorf("%.2f of the patterns is unexplained", share)
				}
			})
		}
	}
}

func TestAnRBMRecoversKnownVariances(t *testing.T) {
	deviations := vector{0.2, 0.5, 1, 2, 0.3, 1.5}
	random, x := rand.New(rand.NewPCG(1, 3)), dataset.NewMatrix(4000, len(deviations))
	for i := range x.Rows {
		for j, deviation := range deviations { // two clusters, so that a column's spread is not the answer
			x.Row(i)[j] = float32(deviation * (float64(3*(i%2)) - 1.5 + random.NormFloat64()))
		}
	}
	for _, cd := range []rbmgraph.CD{{}, appendixRBM.CD} {
		l := must(layers.New(layers.Config{Name: "layer", Inputs: x.Cols, Outputs: 1, Visible: layers.LearnedGaussian{}}))
		s := trainers.Schedule{Optimizer: optimize.SGD{Rate: 0.02, Momentum: 0.8, Anneal: optimize.Anneal{Shape: optimize.Linear}}, Epochs: 20}
		train(t, dataset.Set{dataset.Input: x}, pretraining(layers.Stack{l}, trainers.RBM{CD: cd}, s))
		for j, logDeviation := range l.Visible.(layers.Parametric).Params()[0].Value.Data {
			if got := math.Exp(float64(logDeviation)); !(math.Abs(got/deviations[j]-1) < 0.06) {
				t.Errorf("%+v: column %d has the deviation %.3f; expected %g", cd, j+1, got, deviations[j])
			}
		}
	}
}

func TestRowWeightsLeaveALearnedVarianceWhereItIs(t *testing.T) {
	x, weights := dataset.NewMatrix(2000, 1), dataset.NewMatrix(2000, 1)
	graph.Noise(1).Normal(x.Data)
	for i := range weights.Data {
		weights.Data[i] = 4
	}
	l := must(layers.New(layers.Config{Name: "layer", Inputs: 1, Outputs: 1, Visible: layers.LearnedGaussian{}}))
	train(t, dataset.Set{dataset.Input: x, dataset.Weight: weights}, pretraining(layers.Stack{l}, appendixRBM, sgd(0.01, 100, 10)))
	if got := math.Exp(float64(l.Params()[3].Value.Data[0])); !(math.Abs(got-1) < 0.1) {
		t.Errorf("the deviation is %.3f; expected 1", got)
	}
}

func TestExponentialUnitsStayValid(t *testing.T) {
	// Means of 500 pull the inputs past zero, and the first weights are past it already.
	far := families[3]
	far.high = 500
	for side, f := range map[string]family{"visible": far, "hidden": coins} {
		c := layers.Config{Name: "layer", Inputs: familyCols, Outputs: 5, Visible: f.units, Init: layers.Normal(1)}
		if side == "hidden" {
			c.Hidden = layers.Exponential{}
		}
		l := must(layers.New(c))
		check := func(step int) {
			v := newLevel(l, usualSign)
			for _, row := range v.W { // the greatest input has the other side on wherever its weight is positive
				copy(row, tabulate(len(row), func(j int) float64 { return max(row[j], 0) }))
			}
			ones := tabulate(familyCols, func(int) float64 { return 1 })
			greatest := v.input(ones)
			if side == "visible" {
				greatest = transposeTimes(v.W, ones[:5])
				add(greatest, 1, v.c)
			}
			for j, a := range greatest {
				if !(a < 0) {
					t.Fatalf("after step %d, %s unit %d can get the input %g", step, side, j+1, a)
				}
			}
		}
		x, _ := f.mixture(1, 200)
		run(t, &trainers.Trainer{Observer: trainers.Observer{Step: check}}, trainers.Data{Train: dataset.Set{dataset.Input: x}},
			pretraining(layers.Stack{l}, trainers.RBM{}, sgd(0.01, 10, 5)))
	}
}

func TestUnitsThatCannotFormAnRBMAreRefusedWithTheReason(t *testing.T) {
	for _, pair := range [][2]layers.Units{
		{layers.Exponential{}, layers.Gaussian{}}, {layers.Gaussian{}, layers.Exponential{}}, {layers.Exponential{}, layers.Exponential{}},
		{layers.Exponential{}, layers.Rectified{}}, {layers.Softmax{}, layers.Exponential{}},
	} {
		t.Run(fmt.Sprint(pair[0].Name(), "-", pair[1].Name()), func(t *testing.T) {
			l := must(layers.New(layers.Config{Name: "layer", Inputs: 4, Outputs: 2, Visible: pair[0], Hidden: pair[1]}))
			_, err := new(trainers.Trainer).Run(t.Context(), trainers.Data{Train: labelled(1, 4, 4, 2)}, pretraining(layers.Stack{l}, trainers.RBM{}, sgd(0.1, 2, 1))...)
			wantError(t, err, "layer", "must stay negative", "use binary")
		})
	}
}
