package kernel

import "fmt"

// Term is Scale * op(A) op(B), where op transposes if asked to. A Scale of 0 means 1.
type Term struct {
	A, B           Matrix
	TransA, TransB bool
	Scale          float32
}

// Product describes Out = Activation(sum of Terms + Bias) * SlopeOf'(At).
type Product struct {
	Terms      []Term
	Bias       []float32  // optional; added to every row
	Activation Activation // applied after the bias
	SlopeOf    Activation // unless Identity, multiplies by that derivative, computed from its output At
	At         Matrix
	Out        Matrix // overwritten, unless Sink is set; must not overlap an operand

	// Sink, if set, receives the result instead of Out, of which only the shape
	// is read: each element once, in runs that start at a row-major offset, from
	// any thread. It must neither write to an operand nor keep values.
	Sink func(offset int, values []float32)
}

// Multiply computes p. It panics if the shapes do not match.
func Multiply(p *Product) {
	m, n := p.Out.Rows, p.Out.Cols
	for _, t := range p.Terms {
		am, ak, bk, bn := t.A.Rows, t.A.Cols, t.B.Rows, t.B.Cols
		if t.TransA {
			am, ak = ak, am
		}
		if t.TransB {
			bk, bn = bn, bk
		}
		if am != m || bn != n || ak != bk {
			panic(fmt.Sprintf("kernel: %dx%d times %dx%d is not %dx%d", am, ak, bk, bn, m, n))
		}
	}
	Parallel(m, 4, func(first, end int) {
		row := make([]float32, n)
		for i := first; i < end; i++ {
			clear(row)
			for _, t := range p.Terms {
				scale, inner, rs, ks := t.Scale, t.A.Cols, t.A.Cols, 1
				if scale == 0 {
					scale = 1
				}
				if t.TransA {
					inner, rs, ks = t.A.Rows, 1, t.A.Cols
				}
				for k := range inner {
					a := scale * t.A.Data[i*rs+k*ks]
					if !t.TransB {
						AddScaled(row, row, a, t.B.Row(k))
						continue
					}
					for j := range row {
						row[j] += a * t.B.Data[j*inner+k]
					}
				}
			}
			if p.Bias != nil {
				AddScaled(row, row, 1, p.Bias)
			}
			Activate(p.Activation, row, row)
			if p.SlopeOf != Identity {
				Slope(p.SlopeOf, row, row, p.At.Row(i))
			}
			if p.Sink != nil {
				p.Sink(i*n, row)
			} else {
				copy(p.Out.Row(i), row)
			}
		}
	})
}
