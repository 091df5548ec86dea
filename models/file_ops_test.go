package models_test

import (
	"math"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models"
)

// A file names its ops, so no name or attribute may change its meaning. Each output
// of this one is an op applied to h = x·W + b, where W doubles and b subtracts 1.
func TestFileOfVersion2(t *testing.T) {
	sum := func(row []float64, f func(float64) float64) (total float64) {
		for _, v := range row {
			total += f(v)
		}
		return total
	}
	formulas := map[string]func(h float64, row []float64) float64{
		"tanh":     func(h float64, _ []float64) float64 { return math.Tanh(h) },
		"gelu":     func(h float64, _ []float64) float64 { return h * (1 + math.Erf(h/math.Sqrt2)) / 2 },
		"silu":     func(h float64, _ []float64) float64 { return h / (1 + math.Exp(-h)) },
		"softplus": func(h float64, _ []float64) float64 { return math.Log1p(math.Exp(h)) },
		"leaky":    func(h float64, _ []float64) float64 { return max(h, h/4) },
		"clip":     func(h float64, _ []float64) float64 { return min(max(h, -0.5), 0.25) },
		"waves":    func(h float64, _ []float64) float64 { return math.Sin(h) - math.Cos(3*h) },
		"powers":   func(h float64, _ []float64) float64 { return math.Log(h+2) / math.Sqrt(math.Pow(math.Abs(h), 3)+1) },
		"softmax":  func(h float64, row []float64) float64 { return math.Exp(h) / sum(row, math.Exp) },
		"less_lse": func(h float64, row []float64) float64 { return h - math.Log(sum(row, math.Exp)) },
		"norm": func(h float64, row []float64) float64 {
			mean := sum(row, func(v float64) float64 { return v }) / 3
			return (h - mean) / math.Sqrt(sum(row, func(v float64) float64 { return (v - mean) * (v - mean) })/3+1e-5)
		},
	}
	m, x := orPanic(models.Load("../testdata/models/v2/model.safetensors")), unitRows(5, 3)
	for output, formula := range formulas {
		var want []float32
		for i := range x.Rows {
			var row []float64
			for _, value := range x.Row(i) {
				row = append(row, 2*float64(value)-1)
			}
			for _, h := range row {
				want = append(want, float32(formula(h, row)))
			}
		}
		expectNear(t, output, orPanic(m.Apply(output, dataset.Set{dataset.Input: x})).Data, want, 1e-5)
	}
}
