package prep_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
)

func TestSplitProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(200) {
		rows, fraction := make([][]float64, 40+random.IntN(100)), 0.1+0.4*random.Float64()
		for i := range rows {
			rows[i] = []float64{math.Floor(random.ExpFloat64()), float64(random.IntN(20)), random.Float64()}
		}
		data, want := must(dataset.FromNumbers(nil, rows)), int(math.Round(fraction*float64(len(rows))))
		for _, by := range []prep.SplitBy{{}, {Stratify: "1"}, {Stratify: "3"}, {Group: "2"}} {
			keep, held, err := prep.Split(data, fraction, seed, by)
			if err != nil {
				t.Fatal(err)
			}
			if all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(keep, held)))); len(all) != len(rows) || len(keep)+len(held) != len(rows) {
				t.Fatalf("%+v: %v and %v are no partition", by, keep, held)
			}
			_, again, _ := prep.Split(data, fraction, seed, by)
			expectSame(t, again, held...)
			if off := max(len(held)-want, want-len(held)); off > 5 || off > 0 && by.Group == "" {
				t.Fatalf("%+v: %d rows are held out, want %d", by, len(held), want)
			}
			count := func(indices []int, match func([]float64) bool) (n float64) {
				for _, i := range indices {
					if match(rows[i]) {
						n++
					}
				}
				return n
			}
			for _, row := range rows {
				same := map[prep.SplitBy]func([]float64) bool{
					{}:              func([]float64) bool { return true },
					{Stratify: "1"}: func(r []float64) bool { return r[0] == row[0] },
					{Stratify: "3"}: func(r []float64) bool { return r[2] <= row[2] },
					{Group: "2"}:    func(r []float64) bool { return r[1] == row[1] },
				}[by]
				in, out := count(keep, same), count(held, same)
				if by.Group != "" && in*out > 0 || by.Stratify == "1" && in == 0 || by.Stratify != "" && math.Abs(out-fraction*(in+out)) > 3 {
					t.Fatalf("%+v, seed %d: of the rows like %v, %g are kept and %g held out", by, seed, row, in, out)
				}
			}
		}
	}
}

func TestSplitIsUniform(t *testing.T) {
	data := table("c a a a a a b b b b b")
	for _, by := range []prep.SplitBy{{}, {Stratify: "c"}} {
		times := make([]float64, data.Len())
		for seed := range uint64(2000) {
			_, held, _ := prep.Split(data, 0.3, seed, by)
			for _, i := range held {
				times[i]++
			}
		}
		// Four standard deviations of a binomial count.
		if slices.Min(times) < 600-82 || slices.Max(times) > 600+82 {
			t.Errorf("%+v: the rows were held out %v times, want about 600", by, times)
		}
	}
}

func TestSplitEdges(t *testing.T) {
	data := table("g,one,gap a,1,x b,1,NA")
	for fraction, want := range map[float64]int{0: 0, 0.01: 1, 0.99: 1} {
		for _, by := range []prep.SplitBy{{}, {Stratify: "g"}, {Stratify: "one"}, {Group: "g"}} {
			keep, held, _ := prep.Split(data, fraction, 1, by)
			expectSame(t, []int{len(keep), len(held)}, 2-want, want)
		}
	}
	for by, want := range map[prep.SplitBy]string{{Group: "one"}: "2 groups", {Group: "gap"}: "row 2", {Stratify: "g", Group: "g"}: "not both", {Group: "gaps"}: "did you mean"} {
		_, _, err := prep.Split(data, 0.5, 1, by)
		expectError(t, err, want)
	}
	_, _, err := prep.Split(data, nan, 1, prep.SplitBy{})
	expectError(t, err, "less than 1")
}
