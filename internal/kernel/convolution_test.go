package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// slidings has odd sizes, strides beyond the kernel, uneven padding, sequences, and images of several chunks.
func slidings(r *rand.Rand) []Sliding {
	all := []Sliding{Slide(19, 17, 20, 3, 1, Same), Slide(1, 37, 3, 5, 2, Same), Slide(9, 1, 8, 4, 3, 2), Slide(2, 2, 1, 7, 1, Same)}
	axis := func() Axis {
		kernel := 1 + r.IntN(4)
		return Axis{1 + r.IntN(9), kernel, 1 + r.IntN(3), r.IntN(kernel), r.IntN(kernel)}
	}
	for len(all) < 30 {
		if s := (Sliding{axis(), axis(), []int{1, 3, 8, 17}[r.IntN(4)]}); s.Check() == nil {
			all = append(all, s)
		}
	}
	return all
}

// eachPixel is the plain loop over a window's pixels that lie in the image. It gives their numbers in the batch.
func eachPixel(s Sliding, images int, visit func(window, tap, pixel int)) {
	window := 0
	for i := range images {
		for top := -s.Y.Before; top+s.Y.Kernel <= s.Y.Size+s.Y.After; top += s.Y.Stride {
			for left := -s.X.Before; left+s.X.Kernel <= s.X.Size+s.X.After; left, window = left+s.X.Stride, window+1 {
				for tap := range s.Y.Kernel * s.X.Kernel {
					if y, x := top+tap/s.X.Kernel, left+tap%s.X.Kernel; y >= 0 && y < s.Y.Size && x >= 0 && x < s.X.Size {
						visit(window, tap, (i*s.Y.Size+y)*s.X.Size+x)
					}
				}
			}
		}
	}
}

// expectAtAnyThreads checks what compute writes over garbage, and that three threads give the bytes of one.
func expectAtAnyThreads(t *testing.T, what string, like Matrix, want []float64, compute func(out Matrix)) {
	t.Helper()
	var results [2]Matrix
	for i := range results {
		results[i] = Matrix{like.Rows, like.Cols, fenced(t, len(like.Data))}
		Fill(results[i].Data, nan)
		withThreads(1+2*i, func() { compute(results[i]) })
	}
	sameBits(t, what, results[1].Data, results[0].Data)
	for k, got := range results[0].Data {
		if !near(float64(got), want[k], 1e-4*(1+math.Abs(want[k]))) {
			t.Fatalf("%s: element %d is %g, want %g", what, k, got, want[k])
		}
	}
}

func TestConvolutionsMatchPlainLoops(t *testing.T) {
	onEveryPath(t, func(t *testing.T, r *rand.Rand) {
		for n, s := range slidings(r) {
			images, filters, channels := []int{3, 1, 19}[n%3], []int{33, 1, 5, 16}[n%4], s.Channels
			x, w := randomMatrix(t, r, images, s.Values(), 1), randomMatrix(t, r, s.Depth(), filters, 1)
			h := randomMatrix(t, r, images, s.Windows()*filters, []float32{0.1, 1}[n%2])
			b, c := randomMatrix(t, r, 1, filters, 1).Data, randomMatrix(t, r, 1, channels, 1).Data
			up, down, outer := make([]float64, len(h.Data)), make([]float64, len(x.Data)), make([]float64, len(w.Data))
			eachPixel(s, images, func(window, tap, pixel int) {
				for k := range channels * filters {
					i, j, at := pixel*channels+k/filters, window*filters+k%filters, tap*channels*filters+k
					up[j] += float64(x.Data[i]) * float64(w.Data[at])
					down[i] += float64(h.Data[j]) * float64(w.Data[at])
					outer[at] += float64(x.Data[i]) * float64(h.Data[j])
				}
			})
			for j := range up {
				up[j] = max(up[j]+float64(b[j%filters]), 0)
			}
			for i := range down {
				down[i] = logistic(down[i] + float64(c[i%channels]))
			}
			expectAtAnyThreads(t, fmt.Sprint("up ", s), h, up, func(out Matrix) { (&Convolution{s, b, Rectify, false, nil}).Up(out, x, w) })
			expectAtAnyThreads(t, fmt.Sprint("down ", s), x, down, func(out Matrix) { (&Convolution{s, c, Sigmoid, false, nil}).Down(out, h, w) })
			expectAtAnyThreads(t, fmt.Sprint("outer ", s), w, outer, func(out Matrix) { (&Convolution{Sliding: s}).Outer(out, x, h) })
		}
	})
}

func TestPoolingMatchesPlainLoops(t *testing.T) {
	onEveryPath(t, func(t *testing.T, r *rand.Rand) {
		for _, s := range slidings(r) {
			const images = 4
			x, h := randomMatrix(t, r, images, s.Values(), 0.5), randomMatrix(t, r, images, s.Windows()*s.Channels, 1) // the zeros tie
			greatest, mean, winners := make([]float64, len(h.Data)), make([]float64, len(h.Data)), map[int]int{}
			spread, routed, sloped := make([]float64, len(x.Data)), make([]float64, len(x.Data)), make([]float64, len(x.Data))
			eachPixel(s, images, func(window, _, pixel int) {
				for c := range s.Channels {
					i, j := pixel*s.Channels+c, window*s.Channels+c
					if _, seen := winners[j]; !seen || float64(x.Data[i]) > greatest[j] {
						winners[j], greatest[j] = i, float64(x.Data[i])
					}
					mean[j] += float64(x.Data[i]) / float64(s.Y.Kernel*s.X.Kernel)
					spread[i] += float64(h.Data[j])
				}
			})
			for j, i := range winners {
				routed[i] += float64(h.Data[j])
				sloped[i] += float64(h.Data[j]) * greatest[j] * (1 - greatest[j])
			}
			expectAtAnyThreads(t, fmt.Sprint("max ", s), h, greatest, func(out Matrix) { s.MaxPool(out, x) })
			expectAtAnyThreads(t, fmt.Sprint("average ", s), h, mean, func(out Matrix) { s.AveragePool(out, x) })
			expectAtAnyThreads(t, fmt.Sprint("unpool ", s), x, spread, func(out Matrix) { s.Unpool(out, h) })
			expectAtAnyThreads(t, fmt.Sprint("max′ ", s), x, routed, func(out Matrix) { s.MaxPoolGradient(out, h, x, Identity) })
			expectAtAnyThreads(t, fmt.Sprint("max′ with a slope ", s), x, sloped, func(out Matrix) { s.MaxPoolGradient(out, h, x, Sigmoid) })
		}
	})
}

func TestMaxPoolKeepsNaN(t *testing.T) {
	onEveryPath(t, func(t *testing.T, _ *rand.Rand) {
		out := NewMatrix(2, 1)
		Slide(1, 2, 1, 2, 2, 0).MaxPool(out, Matrix{2, 2, []float32{nan, 1, 1, nan}})
		if !math.IsNaN(float64(out.Data[0])) || !math.IsNaN(float64(out.Data[1])) {
			t.Errorf("got %v, want NaN twice", out.Data)
		}
	})
}

func BenchmarkConvolution(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][3]int{{28, 1, 32}, {14, 32, 64}, {7, 64, 128}} {
		c, filters := Convolution{Sliding: Slide(size[0], size[0], size[1], 3, 1, Same)}, size[2]
		x, w := randomMatrix(b, r, 100, c.Values(), 1), randomMatrix(b, r, c.Depth(), filters, 1)
		h, pooled := randomMatrix(b, r, 100, c.Windows()*filters, 1), randomMatrix(b, r, 100, c.Windows()*filters, 0.15)
		outX, outW, outH := NewMatrix(x.Dims()), NewMatrix(w.Dims()), NewMatrix(h.Dims())
		pool := Slide(size[0], size[0], filters, 2, 2, 0)
		small := NewMatrix(100, pool.Windows()*filters)
		for _, work := range []struct {
			name string
			run  func()
		}{
			{"up", func() { c.Up(outH, x, w) }}, {"down", func() { c.Down(outX, h, w) }}, {"outer", func() { c.Outer(outW, x, h) }},
			{"sparse-down", func() { c.Down(outX, pooled, w) }}, {"sparse-outer", func() { c.Outer(outW, x, pooled) }},
			{"pool", func() { pool.MaxPool(small, h) }}, {"pool-gradient", func() { pool.MaxPoolGradient(outH, small, h, Rectify) }},
		} {
			b.Run(fmt.Sprint(size, work.name), func(b *testing.B) {
				for b.Loop() {
					work.run()
				}
			})
		}
	}
}
