package kernel

import "math"

// The portable twins of the routines in gen/functions.go.

func fillWithGo(dst []float32, value float32) {
	for i := range dst {
		dst[i] = value
	}
}

func affineGo(dst, x []float32, alpha, beta float32) {
	for i, a := range x {
		dst[i] = flush(float32(alpha*a) + beta)
	}
}

func quotientGo(dst, x, y []float32) {
	for i, a := range x {
		dst[i] = flush(a / y[i])
	}
}

func clipGo(dst, x []float32, low, high float32) {
	for i, a := range x {
		dst[i] = min(max(a, low), high)
	}
}

func whereGo(dst, mask, x, y []float32) {
	for i, chosen := range mask {
		if chosen != 0 {
			dst[i] = x[i]
		} else {
			dst[i] = y[i]
		}
	}
}

func maxRowsGo(dst, x []float32, dstStride, xStride, rows, cols int) {
	for i := range rows {
		out := dst[i*dstStride:][:cols]
		for j, a := range x[i*xStride:][:cols] {
			out[j] = max(out[j], a)
		}
	}
}

// claimGo moves what is left into dst, where x reaches y.
func claimGo(dst, left, x, y []float32, dstStride, leftStride, xStride, yStride, rows, cols int) {
	for i := range rows {
		out, rest, top := dst[i*dstStride:][:cols], left[i*leftStride:][:cols], y[i*yStride:][:cols]
		for j, a := range x[i*xStride:][:cols] {
			if !(a < top[j]) {
				out[j], rest[j] = out[j]+rest[j], 0
			}
		}
	}
}

// Map sets dst = f(x), through float64. It is far slower than the assembly.
func Map(dst, x []float32, f func(float64) float64) {
	for i, a := range x {
		dst[i] = flush(float32(f(float64(a))))
	}
}

func absGo(dst, x []float32)  { Map(dst, x, math.Abs) }
func sqrtGo(dst, x []float32) { Map(dst, x, math.Sqrt) }
func logGo(dst, x []float32)  { Map(dst, x, math.Log) }
func tanhGo(dst, x []float32) { Map(dst, x, math.Tanh) }

func softplusGo(dst, x []float32) {
	Map(dst, x, func(a float64) float64 { return max(a, 0) + math.Log1p(math.Exp(-math.Abs(a))) })
}

func normalBelowGo(dst, x []float32) {
	Map(dst, x, func(a float64) float64 { return math.Erfc(-a/math.Sqrt2) / 2 })
}
