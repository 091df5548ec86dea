package baseline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/baseline"
)

func Example() {
	// These points lie on a line, so one number describes each.
	points := dataset.Matrix{Rows: 3, Cols: 2, Data: []float32{0, 0, 3, 4, 12, 16}}
	pca, err := baseline.FitPCA(context.Background(), points, 1)
	if err != nil {
		log.Fatal(err)
	}
	codes, err := pca.Encode(points)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("direction %.1f, codes %.1f\n", pca.Components.Data, codes.Data)
	// Output: direction [0.6 0.8], codes [-8.3 -3.3 11.7]
}

func ExampleNearest() {
	// The columns count the words "ball", "goal" and "vote".
	documents := dataset.Matrix{Rows: 3, Cols: 3, Data: []float32{0, 0, 7, 3, 4, 0, 0, 1, 1}}
	query := dataset.Matrix{Rows: 1, Cols: 3, Data: []float32{0, 2, 0}}
	found, err := baseline.Nearest(context.Background(), documents, query, 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range found[0] {
		fmt.Printf("document %d, cosine %.2f\n", n.Row, n.Cosine)
	}
	// Output:
	// document 1, cosine 0.80
	// document 2, cosine 0.71
}
