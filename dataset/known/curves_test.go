package known

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/strata/strata/dataset"
)

// basis is the B-spline of a degree on the knots 0, 1, 2 and so on, by the recursion of Cox and de Boor.
func basis(degree int, x float64) float64 {
	if d := float64(degree); degree > 0 {
		return (x*basis(degree-1, x) + (d+1-x)*basis(degree-1, x-1)) / d
	} else if x >= 0 && x < 1 {
		return 1
	}
	return 0
}

func TestSplineIsACubicBSpline(t *testing.T) {
	for i := range uint64(100) {
		p := randomPoints(curveSeed.Split(i))
		if p.x[0] < 2 || p.x[1] < p.x[0]+2 || p.x[2] < p.x[1]+2 || p.x[2] > 26 || slices.Min(p.y[:]) < 2 || slices.Max(p.y[:]) > 26 {
			t.Fatalf("the points %v break the supplement's constraints", p)
		}
		for at := -1.0; at <= 1; at += 0.125 {
			want := 0.0
			for k, control := range []float64{p.y[0], p.y[0], p.y[1], p.y[2], p.y[2]} {
				want += control * basis(3, at+4-float64(k))
			}
			if got := spline(p.y, at); math.Abs(got-want) > 1e-9 {
				t.Fatalf("over %v at %v: got %v, want %v", p.y, at, got, want)
			}
		}
	}
}

// Away from the border, each blur multiplies the ink by the kernel's sum, b(1+a).
func TestInkIsConserved(t *testing.T) {
	image := make([]float32, side*side)
	drawCurve(image, points{x: [3]float64{6.8, 14, 21.2}, y: [3]float64{8.1, 13.5, 18.9}})
	total := 0.0
	for _, value := range image {
		total += float64(value)
	}
	if want := 2 * 15 * math.Pow(gain*(1+spread), 4); math.Abs(total-want) > 1e-3 {
		t.Errorf("a line of length 15 holds %v of ink, want %v", total, want)
	}
}

func TestCurvesIgnoreTheThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := dataset.Dense(curves(curveSeed, 1000).Block.Values)
	runtime.GOMAXPROCS(3)
	if three := dataset.Dense(curves(curveSeed, 1000).Block.Values); !slices.Equal(one.Data, three.Data) {
		t.Error("one thread and three drew different curves")
	}
}

func TestCurvesAreAsHardForPCAAsThePapers(t *testing.T) {
	trainTable, testTable, err := Load(t.Context(), "curves", Options{})
	if err != nil {
		t.Fatal(err)
	}
	train, test := dataset.Dense(trainTable.Block.Values), dataset.Dense(testTable.Block.Values)
	if train.Rows != 20000 || test.Rows != 10000 || slices.Min(train.Data) != 0 || slices.Max(train.Data) > 1 || slices.Equal(train.Row(0), test.Row(0)) {
		t.Fatalf("got %d + %d images up to %v", train.Rows, test.Rows, slices.Max(train.Data))
	}
	mean := make([]float64, train.Cols)
	for i, value := range train.Data {
		mean[i%train.Cols] += float64(value) / float64(train.Rows)
	}
	leading := leadingSubspace(scatter(train, mean), 18)
	testScatter := scatter(test, mean)
	var kept mat.Dense
	kept.Product(leading.T(), testScatter, leading)
	got := mat.Trace(testScatter) - mat.Trace(&kept)
	t.Logf("PCA-18 has a test error of %.3f", got)
	if math.Abs(got-5.90) > 0.3 {
		t.Error("want 5.90 +- 0.3")
	}
}

// scatter returns the average of (x - about)(x - about)', skipping blank pixels.
func scatter(m dataset.Matrix, about []float64) *mat.Dense {
	sums, mean := make([]float64, m.Cols*m.Cols), make([]float64, m.Cols)
	var inked []int
	for i := range m.Rows {
		row := m.Row(i)
		inked = inked[:0]
		for j, value := range row {
			if value != 0 {
				inked = append(inked, j)
				mean[j] += float64(value) / float64(m.Rows)
			}
		}
		for n, j := range inked {
			for _, k := range inked[n:] {
				sums[j*m.Cols+k] += float64(row[j] * row[k])
			}
		}
	}
	s := mat.NewDense(m.Cols, m.Cols, nil)
	s.Apply(func(j, k int, _ float64) float64 {
		return sums[min(j, k)*m.Cols+max(j, k)]/float64(m.Rows) - mean[j]*about[k] - about[j]*mean[k] + about[j]*about[k]
	}, s)
	return s
}

// leadingSubspace runs subspace iteration.
func leadingSubspace(s *mat.Dense, size int) *mat.Dense {
	random := rand.New(rand.NewPCG(1, 2))
	basis := mat.NewDense(s.RawMatrix().Rows, size, nil)
	basis.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, basis)
	for range 30 {
		var product mat.Dense
		product.Mul(s, basis)
		var svd mat.SVD
		svd.Factorize(&product, mat.SVDThinU)
		svd.UTo(basis)
	}
	return basis
}
