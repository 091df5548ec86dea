package known_test

import (
	"context"
	"fmt"
	"log"

	"github.com/strata/strata/dataset/known"
)

func ExampleLoad() {
	train, test, err := known.Load(context.Background(), "curves", known.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(train.Len(), "+", test.Len(), "images of", train.Block.Height, "x", train.Block.Width)
	// Output: 20000 + 10000 images of 28 x 28
}
