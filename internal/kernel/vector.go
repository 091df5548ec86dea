package kernel

import "math"

// Activation is an element-wise function that a product can apply to its result.
type Activation uint8

// The activations.
const (
	Identity Activation = iota
	Sigmoid
	Rectify
)

// Activate sets dst = f(a).
func Activate(f Activation, dst, a []float32) {
	for i, x := range a {
		switch f {
		case Sigmoid:
			x = float32(1 / (1 + math.Exp(-float64(x))))
		case Rectify:
			x = max(x, 0)
		}
		dst[i] = x
	}
}

// Slope sets dst = grad * f', where f' is computed from f's output.
func Slope(f Activation, dst, grad, output []float32) {
	for i, g := range grad {
		switch f {
		case Sigmoid:
			g *= output[i] * (1 - output[i])
		case Rectify:
			if output[i] <= 0 {
				g = 0
			}
		}
		dst[i] = g
	}
}

// Exp sets dst = e^a.
func Exp(dst, a []float32) {
	for i, x := range a {
		dst[i] = float32(math.Exp(float64(x)))
	}
}

// Log sets dst to the natural logarithm of a.
func Log(dst, a []float32) {
	for i, x := range a {
		dst[i] = float32(math.Log(float64(x)))
	}
}

// FromBytes sets dst = src / divisor.
func FromBytes(dst []float32, src []uint8, divisor float32) {
	for i, b := range src {
		dst[i] = float32(b) / divisor
	}
}

// Scale sets dst = alpha * x.
func Scale(dst []float32, alpha float32, x []float32) {
	for i := range x {
		dst[i] = alpha * x[i]
	}
}

// AddScaled sets dst = x + alpha*y.
func AddScaled(dst, x []float32, alpha float32, y []float32) {
	for i := range x {
		dst[i] = x[i] + alpha*y[i]
	}
}

// Mul sets dst = x * y.
func Mul(dst, x, y []float32) {
	for i := range x {
		dst[i] = x[i] * y[i]
	}
}

// Below sets dst to 1 where u < p, and to 0 elsewhere.
func Below(dst, u, p []float32) {
	for i := range u {
		var b float32
		if u[i] < p[i] {
			b = 1
		}
		dst[i] = b
	}
}

// ColumnSums sets dst to the sum of the rows of m, added in order.
func ColumnSums(dst []float32, m Matrix) {
	clear(dst)
	for i := range m.Rows {
		AddScaled(dst, dst, 1, m.Row(i))
	}
}

// Sum adds up x.
func Sum(x []float32) (s float64) {
	for _, v := range x {
		s += float64(v)
	}
	return s
}

// Dot returns the sum of x*y.
func Dot(x, y []float32) (s float64) {
	for i := range x {
		s += float64(x[i]) * float64(y[i])
	}
	return s
}

// SquaredDistance returns the sum of (x-y)^2.
func SquaredDistance(x, y []float32) (s float64) {
	for i := range x {
		d := float64(x[i]) - float64(y[i])
		s += d * d
	}
	return s
}

// LogisticCost returns the sum of softplus(a) - a*target. A nil target means zeros.
func LogisticCost(a, target []float32) (s float64) {
	for i := range a {
		x := float64(a[i])
		s += max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))
		if target != nil {
			s -= x * float64(target[i])
		}
	}
	return s
}

// Momentum sets velocity = momentum*velocity - rate*(g + decay*w), then w += velocity.
func Momentum(w, velocity, g []float32, rate, momentum, decay float32) {
	for i := range w {
		velocity[i] = momentum*velocity[i] - rate*(g[i]+decay*w[i])
		w[i] += velocity[i]
	}
}

// Descend sets w -= rate*(g + decay*w).
func Descend(w, g []float32, rate, decay float32) {
	for i := range w {
		w[i] -= rate * (g[i] + decay*w[i])
	}
}

// AdamStep holds the coefficients of one step of Adam.
type AdamStep struct{ Rate, Beta1, Beta2, Epsilon, Shrink float32 }

// Adam updates the moments m and v, and then w.
func Adam(w, m, v, g []float32, s *AdamStep) {
	for i := range w {
		m[i] = s.Beta1*m[i] + (1-s.Beta1)*g[i]
		v[i] = s.Beta2*v[i] + (1-s.Beta2)*g[i]*g[i]
		w[i] = s.Shrink*w[i] - s.Rate*m[i]/(float32(math.Sqrt(float64(v[i])))+s.Epsilon)
	}
}
