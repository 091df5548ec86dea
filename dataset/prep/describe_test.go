package prep_test

import (
	"math"
	"slices"
	"testing"

	"github.com/strata/strata/dataset/prep"
)

func TestDescribeNamesLongButNotHeavyTails(t *testing.T) {
	// The columns are the quantiles of a normal number z, of exp(1.1 z) and of exp(3 z).
	rows := make([][]float64, 500)
	for i := range rows {
		z := math.Sqrt2 * math.Erfinv((2*float64(i)+1)/500-1)
		rows[i] = []float64{z, math.Exp(1.1 * z), math.Exp(3 * z)}
	}
	table, err := prep.FromNumbers([]string{"normal", "long", "heavy"}, rows)
	if err != nil {
		t.Fatal(err)
	}
	for scale, want := range map[string][]string{"auto": {"long"}, "log": nil} {
		p, err := prep.Describe(table, prep.Options{Columns: map[string]prep.ColumnOptions{"long": {Scale: scale}}})
		if err != nil || !slices.Equal(p.LongTailed, want) {
			t.Errorf("with scale %s, the long tails are %q, %v; want %q", scale, p.LongTailed, err, want)
		}
	}
}
