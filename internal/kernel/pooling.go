package kernel

import "math"

// eachImage shares the images among the threads.
func (w *walk) eachImage(images int, body func(first, end int)) {
	Parallel(images, max(valuesPerTask/w.Values(), 1), body)
}

// cover is a tap along one row of pixels, with the position of its first window's values in the pooled image.
type cover struct {
	tap
	window int
}

// covering yields the taps that meet a row of an image.
func (w *walk) covering(row int) func(yield func(k int, t cover) bool) {
	return func(yield func(int, cover) bool) {
		for ky := (row + w.Y.Before) % w.Y.Stride; ky < w.Y.Kernel; ky += w.Y.Stride {
			line := (row + w.Y.Before - ky) / w.Y.Stride
			for kx, t := range w.across {
				if line >= 0 && line < w.lines && t.count > 0 && !yield(ky*w.X.Kernel+kx, cover{t, (line*w.width + t.first) * w.Channels}) {
					return
				}
			}
		}
	}
}

// compete takes in the next row of an image. After the last, top has each window's
// greatest values, and winners the first tap that holds each.
func (w *walk) compete(top, winners []float32, row int, values []float32) {
	if row == 0 {
		fillWith(top, float32(math.Inf(-1)))
		clear(winners)
	}
	for k, t := range w.covering(row) {
		compete(top[t.window:], values[t.at:], winners[t.window:], w.Channels, w.step, w.Channels, t.count, w.Channels, float32(k))
	}
}

// route sets a row of an image to the gradients of the windows that its pixels won.
func (w *walk) route(values []float32, row int, grad, winners []float32) {
	clear(values)
	for k, t := range w.covering(row) {
		claim(values[t.at:], grad[t.window:], winners[t.window:], w.step, w.Channels, w.Channels, t.count, w.Channels, float32(k))
	}
}

// rows returns an image with a row for each row of its pixels.
func (w *walk) rows(image []float32) Matrix { return Matrix{w.Y.Size, w.X.Size * w.Channels, image} }

func (w *walk) greatest(top, winners, image []float32) {
	for row := range w.Y.Size {
		w.compete(top, winners, row, w.rows(image).Row(row))
	}
}

// MaxPool sets h to the greatest value of each window and channel. Padding takes no part.
func (s Sliding) MaxPool(h, x Matrix) {
	w := s.walk(x, h, s.Channels)
	w.eachImage(x.Rows, func(first, end int) {
		winners := make([]float32, h.Cols)
		for i := first; i < end; i++ {
			w.greatest(h.Row(i), winners, x.Row(i))
		}
	})
}

// MaxPoolGradient gives each window's gradient to the first of its greatest pixels in x.
// Unless f is Identity, it multiplies that by the slope of f, whose output x is.
func (s Sliding) MaxPoolGradient(dst, grad, x Matrix, f Activation) {
	w := s.walk(x, grad, s.Channels)
	s.walk(dst, grad, s.Channels)
	w.eachImage(x.Rows, func(first, end int) {
		top, winners := make([]float32, grad.Cols), make([]float32, grad.Cols)
		for i := first; i < end; i++ {
			w.greatest(top, winners, x.Row(i))
			Slope(f, top, grad.Row(i), top)
			for row := range w.Y.Size {
				w.route(w.rows(dst.Row(i)).Row(row), row, top, winners)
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
