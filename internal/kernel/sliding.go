package kernel

import (
	"fmt"
	"math"
)

// Axis is how a window slides along one side of an image, which has zeros Before and After it.
type Axis struct{ Size, Kernel, Stride, Before, After int }

// Same is the padding that leaves a window for every Stride pixels, and one for any rest.
const Same = -1

// Windows returns the number of places that the window takes.
func (a Axis) Windows() int { return (a.Size+a.Before+a.After-a.Kernel)/a.Stride + 1 }

// Sliding is a window's way over images, each a row that runs along the channels, then X, then Y.
type Sliding struct {
	Y, X     Axis
	Channels int
}

// Slide returns the way of a square window. Along a side of one pixel, it is one pixel wide and has no padding.
func Slide(height, width, channels, kernel, stride, padding int) Sliding {
	along := func(size int) Axis {
		switch {
		case size == 1:
			return Axis{1, 1, 1, 0, 0}
		case padding != Same || stride < 1:
			return Axis{size, kernel, stride, padding, padding}
		}
		total := max((size-1)/stride*stride+kernel-size, 0)
		return Axis{size, kernel, stride, total / 2, total - total/2}
	}
	return Sliding{along(height), along(width), channels}
}

// Check returns the reason why the window cannot slide so, or nil.
func (s Sliding) Check() error {
	pixels, patches := float64(s.Channels), float64(s.Channels)
	for _, a := range []Axis{s.Y, s.X} {
		switch {
		case a.Size < 1 || s.Channels < 1:
			return fmt.Errorf("the images are %d x %d x %d; expected at least one pixel and one channel", s.Y.Size, s.X.Size, s.Channels)
		case a.Kernel < 1 || a.Stride < 1 || max(a.Kernel, a.Stride) > 1<<24:
			return fmt.Errorf("the kernel is %d and the stride %d; expected from 1 to %d", a.Kernel, a.Stride, 1<<24)
		case min(a.Before, a.After) < 0 || max(a.Before, a.After) >= a.Kernel:
			return fmt.Errorf("the padding is %d; expected from 0 to %d, since the kernel is %d", max(a.Before, a.After), a.Kernel-1, a.Kernel)
		case a.Kernel > a.Size+a.Before+a.After:
			return fmt.Errorf("a kernel of %d does not fit into %d x %d pixels; use a smaller one, or more padding", a.Kernel, s.Y.Size, s.X.Size)
		}
		pixels, patches = pixels*float64(a.Size), patches*float64(a.Kernel)
	}
	if max(pixels, patches*float64(s.X.Windows())) > 1<<28 || float64(s.Y.Windows())*float64(s.X.Windows()) > math.MaxInt32 {
		return fmt.Errorf("a kernel of %d on images of %d x %d x %d needs too much memory", max(s.Y.Kernel, s.X.Kernel), s.Y.Size, s.X.Size, s.Channels)
	}
	return nil
}

// Values returns the number of values in an image.
func (s Sliding) Values() int { return s.Y.Size * s.X.Size * s.Channels }

// Windows returns the number of windows on an image.
func (s Sliding) Windows() int { return s.Y.Windows() * s.X.Windows() }

// Taps returns the number of pixels in a window.
func (s Sliding) Taps() int { return s.Y.Kernel * s.X.Kernel }

// Depth returns the number of values in a window.
func (s Sliding) Depth() int { return s.Taps() * s.Channels }

// A walk goes through the lines of windows, which are counted over all images of a batch.
type walk struct {
	Sliding
	lines, width int   // of an image's windows
	step         int   // from a pixel to the same one of the next window
	across       []tap // of a window's first row, on an image's first row
}

// A tap is one pixel of the window, along a line: count windows from first on have it
// inside the image, and the first of them has it at that position in the batch.
type tap struct{ first, count, at int }

// walk guards the assembly, which checks no bounds.
func (s Sliding) walk(images, windows Matrix, channels int) *walk {
	if err := s.Check(); err != nil {
		panic("kernel: " + err.Error())
	}
	images.check("the images")
	windows.check("the windows")
	sameLength(images.Rows, windows.Rows)
	sameLength(images.Cols, s.Values())
	sameLength(windows.Cols, s.Windows()*channels)
	w := &walk{s, s.Y.Windows(), s.X.Windows(), s.X.Stride * s.Channels, make([]tap, s.X.Kernel)}
	for k := range w.across {
		first := ceilDiv(max(s.X.Before-k, 0), s.X.Stride)
		if end := min(ceilDiv(max(s.X.Size+s.X.Before-k, 0), s.X.Stride), w.width); first < end {
			w.across[k] = tap{first, end - first, (first*s.X.Stride + k - s.X.Before) * s.Channels}
		}
	}
	return w
}

// taps yields a line's taps in the order of the weights, with an empty one for each that meets only padding.
func (w *walk) taps(line int) func(yield func(k int, t tap) bool) {
	return func(yield func(int, tap) bool) {
		image, top := line/w.lines, line%w.lines*w.Y.Stride-w.Y.Before
		for ky := range w.Y.Kernel {
			y := top + ky
			for kx, t := range w.across {
				if t.at += (image*w.Y.Size + y) * w.X.Size * w.Channels; y < 0 || y >= w.Y.Size || t.count == 0 {
					t = tap{}
				}
				if !yield(ky*w.X.Kernel+kx, t) {
					return
				}
			}
		}
	}
}

// narrow rows are faster in plain loops than under a mask.
const narrow = 8

func copyPixels(dst, x []float32, dstStride, xStride, pixels, channels int) {
	if channels >= narrow {
		copyBlock(dst, x, dstStride, xStride, pixels, channels)
		return
	}
	for c := range channels {
		for to, from, end := c, c, pixels*dstStride; to < end; to, from = to+dstStride, from+xStride {
			dst[to] = x[from]
		}
	}
}

func addPixels(dst, x []float32, dstStride, xStride, pixels, channels int) {
	if channels >= narrow {
		addRows(dst, x, dstStride, xStride, pixels, channels)
		return
	}
	for c := range channels {
		for to, from, end := c, c, pixels*dstStride; to < end; to, from = to+dstStride, from+xStride {
			dst[to] += x[from]
		}
	}
}
