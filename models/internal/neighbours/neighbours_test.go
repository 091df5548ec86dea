package neighbours

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func normal(seed uint64, rows, cols int) dataset.Matrix {
	random, m := rand.New(rand.NewPCG(seed, 1)), dataset.NewMatrix(rows, cols)
	for k := range m.Data {
		m.Data[k] = float32(random.NormFloat64())
	}
	return m
}

func complete(x dataset.Matrix) dataset.Set {
	return dataset.Set{dataset.Input: x, dataset.Missing: dataset.NewMatrix(x.Rows, x.Cols)}
}

func numbers(n int) (o Options) {
	for j := range n {
		o.Features = append(o.Features, prep.Feature{Column: j, Kind: "number"})
	}
	return o
}

func fitted(t *testing.T, x dataset.Matrix, o Options) (*models.Model, []float64) {
	t.Helper()
	m, heldOut, err := Fit(t.Context(), complete(x), o)
	if err != nil {
		t.Fatal(err)
	}
	return m, heldOut
}

func scores(m *models.Model, x dataset.Matrix) []float64 {
	return column(must(m.Apply("score", complete(x))), 0)
}

func TestMeasuresAgreeWithPlainArithmetic(t *testing.T) {
	const rows, cols = 60, 5
	f, x := fitter{t.Context(), numbers(cols), rows}, normal(1, rows, cols)
	d := must(f.fit(complete(x)))
	// The last three queries are remembered rows, which must not find themselves.
	queries := complete(dataset.Matrix{Rows: 8, Cols: cols, Data: append(normal(2, 5, cols).Data, x.Data[:3*cols]...)})
	z := must(f.apply(queries, func(g *graph.Graph) *graph.Node { z, _ := d.standardise(g); return z }))
	got := must(f.apply(queries, func(g *graph.Graph) *graph.Node { return d.search(g).measures }))
	for i := range z.Rows {
		var apart []*mat.VecDense
		for k := range d.memory.Value.Rows {
			v := mat.NewVecDense(cols, nil)
			for j, value := range d.memory.Value.Row(k) {
				v.SetVec(j, float64(value-z.Row(i)[j]))
			}
			if v.Norm(2) > 1e-5 {
				apart = append(apart, v)
			}
		}
		slices.SortFunc(apart, func(a, b *mat.VecDense) int { return int(math.Copysign(1, a.Norm(2)-b.Norm(2))) })
		meanSquare := func(k int) (mean float64) {
			for _, v := range apart[:k] {
				mean += mat.Dot(v, v) / float64(k)
			}
			return mean
		}
		// One step down wᵀGw from equal weights, which keeps their sum.
		gram, w := mat.NewDense(nearby, nearby, nil), mat.NewVecDense(nearby, slices.Repeat([]float64{1.0 / nearby}, nearby))
		gram.Apply(func(a, b int, _ float64) float64 {
			return mat.Dot(apart[a], apart[b]) + map[bool]float64{true: ridge * meanSquare(nearby)}[a == b]
		}, gram)
		var slope mat.VecDense
		slope.MulVec(gram, w)
		slope.AddScaledVec(&slope, -mat.Sum(&slope), w)
		w.AddScaledVec(w, -mat.Dot(&slope, &slope)/mat.Inner(&slope, gram, &slope), &slope)
		if want := math.Sqrt(mat.Inner(w, gram, w)); math.Abs(float64(got.Row(i)[0])-want) > 1e-4 {
			t.Errorf("row %d lies %g off its plane; want %g", i, got.Row(i)[0], want)
		}
		for measure, k := range map[int]int{1: closest, crowdMeasure: d.memory.Value.Rows / crowdShare} {
			if want := math.Sqrt(meanSquare(k)); math.Abs(float64(got.Row(i)[measure])-want) > 1e-4 {
				t.Errorf("row %d is %g from its %d nearest; want %g", i, got.Row(i)[measure], k, want)
			}
		}
	}
}

func TestHeldOutScoresAreThoseOfNewRows(t *testing.T) {
	for _, size := range [][2]int{{400, 3}, {100, 150}} {
		m, heldOut := fitted(t, normal(1, size[0], size[1]), numbers(size[1]))
		mean, spread := stat.MeanStdDev(scores(m, normal(2, 400, size[1])), nil)
		if got := stat.Mean(heldOut, nil); math.Abs(got-mean) > 0.35*spread {
			t.Errorf("%v: held-out rows score %g, but new ones %g ± %g", size, got, mean, spread)
		}
	}
}

func TestAClusterOfAnomaliesInTrainingIsStillOdd(t *testing.T) {
	draw := func(seed uint64, rows, odd int) dataset.Matrix {
		x := normal(seed, rows, 6)
		for k := range x.Data[:odd*6] {
			x.Data[k] = 4 + x.Data[k]/10
		}
		return x
	}
	m, _ := fitted(t, draw(1, 500, 15), numbers(6))
	got := scores(m, draw(2, 220, 20))
	if odd, ordinary := slices.Min(got[:20]), slices.Max(got[20:]); odd < ordinary {
		t.Errorf("the cluster scores from %g, and ordinary rows up to %g", odd, ordinary)
	}
}

func TestTheSizeIsBoundedWhateverTheRows(t *testing.T) {
	size, o := map[int]int{}, numbers(4)
	o.Memory = 50
	for _, rows := range []int{100, 2000} {
		m, _ := fitted(t, normal(1, rows, 4), o)
		var file bytes.Buffer
		must(0, m.Write(&file))
		size[rows] = file.Len()
	}
	if size[2000] > size[100]+600 {
		t.Errorf("the file's bytes by training rows are %v", size)
	}
}

func TestAWindowsFeatures(t *testing.T) {
	w := window{length: 4, width: 2, floor: rowOf("floor", 2, func(int) float64 { return 1 })}
	x := dataset.Matrix{Rows: 2, Cols: 8, Data: []float32{1, 5, 2, 5, 4, 5, 9, 5, 1, 5, 2, 5, 4, 5, 9, 5}}
	rows := complete(x)
	rows[dataset.Missing].(dataset.Matrix).Row(1)[0] = 1
	got := must(fitter{ctx: t.Context()}.applyMasked(rows, w.features))
	// The last value, the mean, the other three parts, and log(1 + the steps' mean square).
	want := []float64{9, 5, 4, 5, 1, 5, 2, 5, 4, 5, math.Log(1 + (1+4+25)/3.0), 0}
	for j, value := range want {
		gap := float64(got.Row(1)[j])
		if math.Abs(float64(got.Row(0)[j])-value) > 1e-5 || math.IsNaN(gap) != slices.Contains([]int{2, 4, 10}, j) {
			t.Errorf("feature %d is %g, and with the first cell empty %g; want %g", j, got.Row(0)[j], gap, value)
		}
	}
}
