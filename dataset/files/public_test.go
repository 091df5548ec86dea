package files

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
)

// weightedSum changes when values change places. The sums below are NumPy's, of
// the arrays that NumPy, SciPy and scikit-learn read.
func weightedSum(b *dataset.Block) (sum float64) {
	m := dataset.Dense(b.Values)
	for k, value := range m.Data {
		sum += float64(value) * float64(k%m.Cols%7+1) * float64(k/m.Cols%5+1)
	}
	return sum
}

func TestPublicDataSets(t *testing.T) {
	root := os.Getenv("STRATA_DATA")
	if root == "" {
		t.Skip("STRATA_DATA is not set")
	}
	for _, c := range []struct {
		address             string
		rows, side, classes int
		columns             string
		sum                 float64
	}{
		{address: "20newsgroups/20news-bydate.tar.gz", rows: 11314 + 7532, classes: 20, columns: "text label* file"},
		{address: "20newsgroups/20news-bydate.tar.gz:20news-bydate-test", rows: 7532, classes: 20, columns: "text label* file"},
		{address: "reuters-r8/r8-train-all-terms.txt", rows: 5485, classes: 8, columns: "text label*"},
		{address: "reuters-r8/r8-test-all-terms.txt", rows: 2189, classes: 8, columns: "text label*"},
		{address: "abalone/abalone.data", rows: 4177, columns: "1 2 3 4 5 6 7 8 9"},
		{address: "penguins/penguins.csv", rows: 344, columns: "species island"},
		{address: "wine-quality/winequality-red.csv", rows: 1599, columns: "fixed acidity volatile acidity"},
		{address: "dna/dna.scale", rows: 2000, classes: 3, columns: "label*", sum: 1084530},
		{address: "dna/dna.scale.t", rows: 1186, classes: 3, columns: "label*", sum: 637236},
		{address: "cardio/cardio.npz", rows: 1831, classes: 2, columns: "y*:", sum: 129337.20509840013},
		{address: "cardio/cardio.npz:X", rows: 1831, columns: "y:", sum: 129337.20509840013},
		{address: "annthyroid/annthyroid.npz", rows: 7200, classes: 2, columns: "y*:", sum: 97371.09592466676},
		{address: "mnist/t10k-images-idx3-ubyte.gz", rows: 10000, side: 28, columns: "label:", sum: 3142820252},
		{address: "olivetti/olivettifaces.mat:faces", rows: 400, side: 64, sum: 2606528611},
	} {
		t.Run(c.address, func(t *testing.T) {
			table := must(Read(t.Context(), filepath.Join(root, c.address), Options{Transpose: c.side == 64}))
			var labels []string
			if at := slices.IndexFunc(table.Columns, func(c dataset.Column) bool { return c.Name == table.Target }); at >= 0 {
				labels = slices.Compact(slices.Sorted(slices.Values(rowsOf(&dataset.Table{Columns: table.Columns[at : at+1]}))))
			}
			columns := show(&dataset.Table{Columns: table.Columns, Target: table.Target})
			if table.Len() != c.rows || len(labels) != c.classes || !strings.HasPrefix(columns, c.columns) {
				t.Errorf("got %d rows, %d classes and the columns %.40s", table.Len(), len(labels), columns)
			}
			if b := table.Block; c.sum != 0 && (math.Abs(weightedSum(b)-c.sum) > 1e-6 || b.Width != c.side) {
				t.Errorf("got the sum %v and images %d wide", weightedSum(b), b.Width)
			}
		})
	}
}
