package tabular

import (
	"math"
	"testing"
)

// Positives that are uniform on [1/2, 3/2] outscore negatives on [0, 1] in 7 of 8 pairs.
func TestTheAreaOfSortedScoresSurvivesSampling(t *testing.T) {
	const rows, most = 100_000, 2000
	var r ranking
	for i := range rows {
		r.add(float32(i)/rows, false, most)
		r.add(float32(i)/rows+0.5, true, most)
	}
	if area, ok := r.area(); !ok || math.Abs(area-0.875) > 0.02 || len(r.negatives.scores) != most {
		t.Errorf("the area is %g from %d negatives; want 0.875 from %d", area, len(r.negatives.scores), most)
	}
}
