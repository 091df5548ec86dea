package disk_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/disk"
)

// Rows that come in parts are written once, and then serve as trainers.Data.Train.
func ExampleCache_Set() {
	dir, err := os.MkdirTemp("", "rows")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	for range 2 {
		set, err := disk.Cache{Dir: dir}.Set(context.Background(), "train", "version 1", func(add func(dataset.Set) error) ([]string, error) {
			fmt.Println("writing")
			for range 10 {
				if err := add(dataset.Set{dataset.Input: dataset.NewMatrix(500, 8)}); err != nil {
					return nil, err
				}
			}
			return nil, nil
		})
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(set.Len(), set.Widths())
		_ = set.Close()
	}
	// Output:
	// writing
	// 5000 map[input:8]
	// 5000 map[input:8]
}
