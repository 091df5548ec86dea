package experiment

import (
	"os"
	"testing"
)

// BenchmarkWorkloads is for profiling what Bench times.
func BenchmarkWorkloads(b *testing.B) {
	if os.Getenv("STRATA_DATA") == "" {
		b.Skip("STRATA_DATA is not set")
	}
	digits, err := loadDigits(b.Context(), BenchOptions{})
	if err != nil {
		b.Fatal(err)
	}
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			for b.Loop() {
				if err := w.run(b.Context(), digits); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
