package onnx

import (
	"math"
	"slices"

	"github.com/strata/strata/dataset/prep"
)

// tolerance is how far rounding an original value may move its scaled one.
const tolerance = 1e-4

// scaling is the [prep.Step] of each column, split where the precision may drop:
//
//	z = (x − offset) / unit         in the type of the original values
//	y = (asinh(z) − shift) / scale  in float32, for logarithmic columns; y = z for the others
type scaling struct {
	fill, offset, unit, shift, scale []float64
	logarithmic                      []bool
	// original is float64 only if float32 cannot tell the values of the column tooFine apart.
	original elementType
	tooFine  int
}

func newScaling(steps []prep.Step) scaling {
	s := scaling{original: float32Type}
	for j, step := range steps {
		offset, unit, shift, scale := step.Shift, step.Scale, 0.0, 1.0
		if step.Spread != 0 {
			offset, unit, shift, scale = step.Center, step.Spread, step.Shift, step.Scale
		}
		s.fill, s.logarithmic = append(s.fill, step.Fill), append(s.logarithmic, step.Spread != 0)
		s.offset, s.unit = append(s.offset, offset), append(s.unit, unit)
		s.shift, s.scale = append(s.shift, shift), append(s.scale, scale)
		if s.original == float32Type && !fitsFloat32(math.Abs(offset)+unit, unit*scale) {
			s.original, s.tooFine = float64Type, j
		}
	}
	return s
}

// fitsFloat32 reports whether float32 resolves values of that size finely enough for their unit.
func fitsFloat32(size, unit float64) bool {
	_, exponent := math.Frexp(size)
	return size < 1e30 && unit > 1e-30 && math.Ldexp(1, exponent-25) <= tolerance*unit
}

func (s scaling) apply(g *Graph, x Value) Value {
	x = g.Op("Where", g.Op("IsNaN", x), g.columns(s.original, s.fill), x)
	x = g.arithmetic("Sub", x, s.original, s.offset, 0)
	if s.original == float32Type {
		x = g.arithmetic("Sub", x, s.original, s.offsetRemainder(), 0)
	}
	z := g.cast(g.arithmetic("Div", x, s.original, s.unit, 1), s.original, float32Type)
	if !slices.Contains(s.logarithmic, true) {
		return z
	}
	y := g.arithmetic("Sub", g.Op("Asinh", z), float32Type, s.shift, 0)
	return g.Op("Where", constant(g, boolType, s.logarithmic), g.arithmetic("Div", y, float32Type, s.scale, 1), z)
}

// offsetRemainder returns what float32 drops from each offset, where that matters.
func (s scaling) offsetRemainder() []float64 {
	remainder := make([]float64, len(s.offset))
	for j, offset := range s.offset {
		if lost := offset - float64(float32(offset)); math.Abs(lost) > tolerance/100*s.unit[j]*s.scale[j] {
			remainder[j] = lost
		}
	}
	return remainder
}

func (s scaling) undo(g *Graph, y Value) Value {
	if slices.Contains(s.logarithmic, true) {
		z := g.arithmetic("Add", g.arithmetic("Mul", y, float32Type, s.scale, 1), float32Type, s.shift, 0)
		y = g.Op("Where", constant(g, boolType, s.logarithmic), g.Op("Sinh", z), y)
	}
	x := g.arithmetic("Mul", g.cast(y, float32Type, s.original), s.original, s.unit, 1)
	return g.arithmetic("Add", x, s.original, s.offset, 0)
}

// arithmetic combines x with a number for each column, unless all are the neutral one.
func (g *Graph) arithmetic(operator string, x Value, t elementType, values []float64, neutral float64) Value {
	if allEqual(values, neutral) {
		return x
	}
	return g.Op(operator, x, g.columns(t, values))
}

func (g *Graph) columns(t elementType, values []float64) Value {
	if allEqual(values, values[0]) {
		values = values[:1]
	}
	if t == float64Type {
		return constant(g, t, values)
	}
	narrow := make([]float32, len(values))
	for j, value := range values {
		narrow[j] = float32(value)
	}
	return g.Constant(narrow...)
}

func allEqual(values []float64, to float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return value != to })
}

func (g *Graph) cast(x Value, from, to elementType) Value {
	if from == to {
		return x
	}
	return g.OpWith("Cast", Attributes{"to": int(to)}, x)
}
