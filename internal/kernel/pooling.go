package kernel

import "math"

// eachImage shares the images among the threads.
func (w *walk) eachImage(images int, body func(first, end int)) {
	Parallel(images, max(valuesPerTask/w.Values(), 1), body)
}

// MaxPool sets h to the greatest value of each window and channel. Padding takes no part.
func (s Sliding) MaxPool(h, x Matrix) {
	w := s.walk(x, h, s.Channels)
	w.eachImage(x.Rows, func(first, end int) {
		for line := first * w.lines; line < end*w.lines; line++ {
			w.greatest(w.responses(h, line, line+1).Data, x, line)
		}
	})
}

func (w *walk) greatest(dst []float32, x Matrix, line int) {
	fillWith(dst, float32(math.Inf(-1)))
	for _, t := range w.taps(line) {
		maxRows(dst[t.first*w.Channels:], x.Data[t.at:], w.Channels, w.step, t.count, w.Channels)
	}
}

// MaxPoolGradient gives each window's gradient to the first of its greatest pixels in x.
// Unless f is Identity, it multiplies that by the slope of f, whose output x is.
func (s Sliding) MaxPoolGradient(dst, grad, x Matrix, f Activation) {
	w := s.walk(x, grad, s.Channels)
	s.walk(dst, grad, s.Channels)
	w.eachImage(x.Rows, func(first, end int) {
		c, both := w.Channels, make([]float32, 2*w.width*w.Channels)
		top, left := both[:len(both)/2], both[len(both)/2:]
		for line := first * w.lines; line < end*w.lines; line++ {
			if line%w.lines == 0 {
				clear(dst.Row(line / w.lines))
			}
			w.greatest(top, x, line)
			Slope(f, left, w.responses(grad, line, line+1).Data, top)
			for _, t := range w.taps(line) {
				claim(dst.Data[t.at:], left[t.first*c:], x.Data[t.at:], top[t.first*c:], w.step, c, w.step, c, t.count, c)
			}
		}
	})
}

// AveragePool sets h to the mean of each window and channel. Padding counts as zeros.
func (s Sliding) AveragePool(h, x Matrix) {
	w := s.walk(x, h, s.Channels)
	w.eachImage(x.Rows, func(first, end int) {
		for line := first * w.lines; line < end*w.lines; line++ {
			sums := w.responses(h, line, line+1).Data
			clear(sums)
			for _, t := range w.taps(line) {
				addPixels(sums[t.first*w.Channels:], x.Data[t.at:], w.Channels, w.step, t.count, w.Channels)
			}
			scale(sums, sums, 1/float32(w.Taps()))
		}
	})
}

// Unpool sets each pixel of x to the sum of h over the windows that hold it.
func (s Sliding) Unpool(x, h Matrix) {
	w := s.walk(x, h, s.Channels)
	w.eachImage(x.Rows, func(first, end int) {
		for line := first * w.lines; line < end*w.lines; line++ {
			if line%w.lines == 0 {
				clear(x.Row(line / w.lines))
			}
			values := w.responses(h, line, line+1).Data
			for _, t := range w.taps(line) {
				addPixels(x.Data[t.at:], values[t.first*w.Channels:], w.step, w.Channels, t.count, w.Channels)
			}
		}
	})
}
