package models_test

import (
	"log"

	"github.com/strata/strata/dataset"
)

// bars returns 4 x 4 images of one bar each, between off and 1. Their target is
// whether the bar lies or stands, and the field "place" where it is.
func bars(off float32) dataset.Set {
	const n = 400
	images, directions, places := dataset.NewMatrix(n, 16), dataset.NewMatrix(n, 2), dataset.NewMatrix(n, 1)
	for i := range n {
		direction, place := i%2, i/2%4
		for pixel := range 16 {
			if images.Row(i)[pixel] = off; [2]int{pixel / 4, pixel % 4}[direction] == place {
				images.Row(i)[pixel] = 1
			}
		}
		directions.Row(i)[direction], places.Data[i] = 1, float32(place)
	}
	return dataset.Set{dataset.Input: images, dataset.Target: directions, "place": places}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
