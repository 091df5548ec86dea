package optimize

import (
	"errors"
	"fmt"
	"math"
)

// Shape is the way in which a rate falls.
type Shape uint8

// The shapes. Linear and Cosine reach zero after the last epoch.
const (
	Constant Shape = iota
	Linear
	Cosine
)

// Anneal changes a rate over the course of training. The zero value keeps it constant.
type Anneal struct {
	// Warmup is the share of the steps during which the rate rises from zero.
	Warmup float64
	Shape  Shape
}

func (a Anneal) factor(at Clock) (float64, error) {
	if a == (Anneal{}) {
		return 1, nil
	}
	if at.Steps == 0 {
		return 0, errors.New("a rate that warms up or falls needs a number of epochs or steps to do it in")
	}
	step, steps := float64(at.Step), float64(at.Steps)
	warmup := math.Floor(a.Warmup * steps)
	if step < warmup {
		return (step + 1) / warmup, nil
	}
	done := (step - warmup) / (steps - warmup)
	switch a.Shape {
	case Constant:
		return 1, nil
	case Linear:
		return 1 - done, nil
	case Cosine:
		return (1 + math.Cos(math.Pi*done)) / 2, nil
	}
	return 0, fmt.Errorf("the rate's shape %d does not exist", a.Shape)
}
