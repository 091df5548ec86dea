package optimize_test

import (
	"fmt"
	"log"

	"github.com/strata/strata/trainers/optimize"
)

// Minimise (x − 3)² + 10·(y + 1)² by conjugate gradients.
func Example() {
	point, blocks := []float32{0, 0}, []optimize.Block{{Name: "point", Rows: 1, Cols: 2, Rate: 1}}
	stepper, err := optimize.CG{LineSearches: 10}.Start(optimize.Problem{
		X: point, Blocks: blocks, HasCost: true,
		Evaluate: func(sink optimize.Sink) (float64, error) {
			x, y := point[0]-3, point[1]+1
			sink(&blocks[0], 0, []float32{2 * x, 20 * y})
			return float64(x*x + 10*y*y), nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := stepper.Step(optimize.Clock{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", point)
	// Output: [3.000 -1.000]
}
