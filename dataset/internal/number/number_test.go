package number

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestSpellings(t *testing.T) {
	for cell, want := range map[string]float64{
		"1,234.5": 1234.5, "12,34,567": 1234567, "1'234": 1234, "1 234": 1234, "-.5": -0.5, "+5.": 5, "1E3": 1000,
		"$-3": -3, "3 €": 3, "(3)": -3, "3-": -3, "−3": -3, "12.5%": 0.125, "１２．５": 12.5,
	} {
		swapped := strings.NewReplacer(".", ",", ",", ".", "．", "，").Replace(cell)
		if got, ok := Parse(cell, false); !ok || got != want {
			t.Errorf("%q: got %v, %v, want %v", cell, got, ok, want)
		}
		if got, ok := Parse(swapped, true); (!ok || got != want) && cell != "12,34,567" {
			t.Errorf("%q with a decimal comma: got %v, %v, want %v", swapped, got, ok, want)
		}
	}
	for _, cell := range []string{"", "-", ".", "e5", "1,5", "0,123", "1,2345", "1.2.3", "--1", "1-2", "0x10", "1_000", "inf", "NaN", "1e999", "$1%", "12,5O"} {
		if got, ok := Parse(cell, false); ok {
			t.Errorf("%q was read as %v", cell, got)
		}
	}
}

func TestRoundingIsThatOfStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		cell := strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(20)-10), 'f', random.IntN(18), 64)
		want, _ := strconv.ParseFloat(cell, 64)
		point, _ := Parse(cell, false)
		comma, _ := Parse(strings.Replace(cell, ".", ",", 1), true)
		if strict, _ := Strict(cell); point != want || comma != want || strict != want {
			t.Fatalf("%s: got %v, %v and %v, want %v", cell, point, comma, strict, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, cell := range []string{"1,234.5", "(3 €)", "-1e5", "5%"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		got, ok := Parse(cell, false)
		if math.IsNaN(got) || math.IsInf(got, 0) || ok && Missing(cell) {
			t.Errorf("%q was read as %v", cell, got)
		}
		if want, err := strconv.ParseFloat(cell, 64); ok && err == nil && got != want {
			t.Errorf("%q was read as %v, want %v", cell, got, want)
		}
	})
}
