package prep_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
)

func TestFind(t *testing.T) {
	data := table("price,1,x 5,6,7")
	expectSame(t, must(prep.Find(data, "1")).Numbers, 6)
	expectSame(t, must(prep.Find(data, "3")).Numbers, 7)
	expectSame(t, must(prep.Find(block([]float64{1, 2}, []float64{3, 4}), "2")).Numbers, 2, 4)
	for name, want := range map[string]string{"prize": `did you mean "price"?`, "y": `there are "price", "1", "x"`, "0": "numbered 1 to 3"} {
		_, err := prep.Find(data, name)
		expectError(t, err, want)
	}
}

func TestFromRowsRefuses(t *testing.T) {
	_, err := prep.FromText([]string{"a", "b"}, [][]string{{"1", "2"}, {"3"}})
	expectError(t, err, "row 2 has 1 values")
	_, err = prep.FromNumbers([]string{"a", "a"}, nil)
	expectError(t, err, `two columns are named "a"`)
}

func TestSplitProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(200) {
		rows, fraction := make([][]float64, 40+random.IntN(100)), 0.1+0.4*random.Float64()
		for i := range rows {
			rows[i] = []float64{math.Floor(random.ExpFloat64()), float64(random.IntN(20)), random.Float64()}
		}
		data, want := must(prep.FromNumbers(nil, rows)), int(math.Round(fraction*float64(len(rows))))
		for _, by := range []prep.By{{}, {Stratify: "1"}, {Stratify: "3"}, {Group: "2"}} {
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
				same := map[prep.By]func([]float64) bool{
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
	for _, by := range []prep.By{{}, {Stratify: "c"}} {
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
		for _, by := range []prep.By{{}, {Stratify: "g"}, {Stratify: "one"}, {Group: "g"}} {
			keep, held, _ := prep.Split(data, fraction, 1, by)
			expectSame(t, []int{len(keep), len(held)}, 2-want, want)
		}
	}
	for by, want := range map[prep.By]string{{Group: "one"}: "2 groups", {Group: "gap"}: "row 2", {Stratify: "g", Group: "g"}: "not both", {Group: "G"}: "did you mean"} {
		_, _, err := prep.Split(data, 0.5, 1, by)
		expectError(t, err, want)
	}
	_, _, err := prep.Split(data, nan, 1, prep.By{})
	expectError(t, err, "less than 1")
}

func TestDigestSeesEveryChange(t *testing.T) {
	sparse := func(row ...float64) *dataset.Table {
		return &dataset.Table{Block: &dataset.Block{Values: sparseOf(block(row).Block.Values)}}
	}
	seen := map[string]int{}
	for i, data := range []*dataset.Table{
		table("a,b x,yz"), table("a,b xy,z"), table("a,c x,yz"), table("a 1 2"), table("a 2 1"),
		block([]float64{1, 2}), block([]float64{1, 3}), block([]float64{1}, []float64{2}),
		images(1, 2, 3, 4), images(1, 2, 3, 5), sparse(0, 1), sparse(1, 0),
	} {
		if earlier, ok := seen[prep.Digest(data)]; ok {
			t.Errorf("tables %d and %d have the same digest", earlier, i)
		}
		seen[prep.Digest(data)] = i
	}
	moved := prep.Select(images(1, 2, 3, 4, 9, 9, 9, 9), []int{0})
	moved.Origin = "elsewhere"
	expectSame(t, []string{prep.Digest(moved)}, prep.Digest(images(1, 2, 3, 4)))
}
