package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const draws = 1 << 15

func uniforms(s Stream, n int) []float32 {
	u := make([]float32, n)
	s.Uniform(u)
	return u
}

// checkDistribution is Kolmogorov's test, at a level of 0.001.
func checkDistribution(t *testing.T, x []float32, cdf func(x float64) float64) {
	t.Helper()
	slices.Sort(x)
	n := float64(len(x))
	for i, v := range x {
		if gap := math.Abs(cdf(float64(v)) - (float64(i)+0.5)/n); !(gap < 1.95/math.Sqrt(n)) {
			t.Fatalf("the distribution is off by %g at %g", gap, v)
		}
	}
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func TestDrawsFollowTheirDistributions(t *testing.T) {
	onEveryPath(t, func(t *testing.T, _ *rand.Rand) {
		x := uniforms(1, draws)
		checkDistribution(t, x, func(x float64) float64 { return x })
		Stream(1).Normal(x)
		checkDistribution(t, x, normalCDF)
	})
}

func TestUniformIsTheSameOnEveryPath(t *testing.T) {
	want := make([]float32, slices.Max(lengths))
	key := Stream(7).key(tagUniform)
	uniformGo(want, uint32(key), uint32(key>>32))
	onEveryPath(t, func(t *testing.T, _ *rand.Rand) {
		for _, n := range lengths {
			got := fenced(t, n)
			Stream(7).Uniform(got)
			sameBits(t, "uniform numbers", got, want[:n])
		}
	})
}

func TestNormalQuantileReachesBothTails(t *testing.T) {
	var u []float32
	for odd := 1; odd < 1<<23; odd += 2 + odd/100*2 {
		u = append(u, float32(odd)*0x1p-24, 1-float32(odd)*0x1p-24)
	}
	onEveryPath(t, func(t *testing.T, _ *rand.Rand) {
		got := fenced(t, len(u))
		normalQuantile(got, u)
		for i, p := range u {
			if want := math.Sqrt2 * math.Erfinv(2*float64(p)-1); !near(float64(got[i]), want, 2e-5*math.Abs(want)) {
				t.Fatalf("the quantile of %g is %g, want %g", p, got[i], want)
			}
		}
	})
}

func TestRelatedStreamsAreUncorrelated(t *testing.T) {
	s := Stream(0)
	series := [][]float32{uniforms(s, draws+1)[1:]}
	for _, related := range []Stream{s, s + 1, s.Split(0), s.Split(1), s.Split(0).Split(0), s.Named("a"), s.Named("b")} {
		series = append(series, uniforms(related, draws))
	}
	for i, x := range series {
		for j, y := range series[:i] {
			var covariance float64
			for k := range x {
				covariance += (float64(x[k]) - 0.5) * (float64(y[k]) - 0.5) / draws
			}
			if r := 12 * covariance; math.Abs(r) > 4/math.Sqrt(draws) {
				t.Errorf("series %d and %d have a correlation of %g", i, j, r)
			}
		}
	}
}
