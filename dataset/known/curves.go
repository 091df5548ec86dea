package known

import (
	"context"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

// The recipe is in the supplement to Hinton and Salakhutdinov (2006).
const (
	side                    = 28
	lowest, highest, minGap = 2, 26, 2
	inkPerPixel             = 2
	blurs                   = 4

	// The paper does not give the kernel's a and b, so its baselines set them: the
	// errors of logistic PCA with 6 and 18 components, and 5.90 for PCA with 18.
	spread, gain = 0.3, 0.777

	trainCurves, testCurves = 20000, 10000
	curveSeed               = kernel.Stream(2006)
)

func loadCurves(ctx context.Context, _ Options) (train, test *dataset.Table, err error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	return curves(curveSeed.Named("train"), trainCurves), curves(curveSeed.Named("test"), testCurves), nil
}

func curves(random kernel.Stream, count int) *dataset.Table {
	images := dataset.NewMatrix(count, side*side)
	kernel.Parallel(count, 256, func(first, end int) {
		for i := first; i < end; i++ {
			drawCurve(images.Row(i), randomPoints(random.Split(uint64(i))))
		}
	})
	return &dataset.Table{Block: &dataset.Block{Values: images, Height: side, Width: side, Channels: 1}}
}

// points are the three that control a curve. Pixels count from 1.
type points struct{ x, y [3]float64 }

// randomPoints is uniform over all the triples that keep the gaps in x.
func randomPoints(random kernel.Stream) points {
	uniform := func(i int) float64 { return float64(random.Bits(uint64(i))>>11) * 0x1p-53 }
	var p points
	for i := range 3 {
		p.x[i] = lowest + (highest-lowest-2*minGap)*uniform(i)
		p.y[i] = lowest + (highest-lowest)*uniform(3+i)
	}
	slices.Sort(p.x[:])
	p.x[1] += minGap
	p.x[2] += 2 * minGap
	return p
}

// spline is the uniform cubic B-spline over the control values v₀ v₀ v₁ v₂ v₂, for t from -1 to 1.
// It passes near them. Curves through them are too varied for the paper's logistic PCA figures at any blur.
func spline(v [3]float64, t float64) float64 {
	near, far, u := v[2], v[0], math.Abs(t)
	if t < 0 {
		near, far = far, near
	}
	farShare, middleShare := (1-u)*(1-u)*(1-u)/6, (4-6*u*u+3*u*u*u)/6
	return near + farShare*(far-near) + middleShare*(v[1]-near)
}

func drawCurve(image []float32, p points) {
	const steps = 128 // each well under a pixel long
	var front, back canvas
	for step, x, y := 1, spline(p.x, -1), spline(p.y, -1); step <= steps; step++ {
		t := 2*float64(step)/steps - 1
		nextX, nextY := spline(p.x, t), spline(p.y, t)
		dx, dy := nextX-x, nextY-y
		front.ink(x+dx/2, y+dy/2, inkPerPixel*math.Sqrt(dx*dx+dy*dy))
		x, y = nextX, nextY
	}
	for range blurs / 2 {
		back.blur(&front)
		front.blur(&back)
	}
	for row := 1; row <= side; row++ {
		for col := 1; col <= side; col++ {
			image[(row-1)*side+col-1] = min(front[row][col], 1)
		}
	}
}

// canvas is an image inside a border of zeros.
type canvas [side + 2][side + 2]float32

// ink shares an amount among the four pixels around a point.
func (c *canvas) ink(x, y, amount float64) {
	x, y = min(max(x, 1), side), min(max(y, 1), side)
	col, row := min(int(x), side-1), min(int(y), side-1)
	right, down := x-float64(col), y-float64(row)
	c[row][col] += float32(amount * (1 - right) * (1 - down))
	c[row][col+1] += float32(amount * right * (1 - down))
	c[row+1][col] += float32(amount * (1 - right) * down)
	c[row+1][col+1] += float32(amount * right * down)
}

// blur convolves from with b(1+a) [a/12, a/6, a/12; a/6, 1-a, a/6; a/12, a/6, a/12].
func (c *canvas) blur(from *canvas) {
	const centre, edge, corner = gain * (1 + spread) * (1 - spread), gain * (1 + spread) * spread / 6, gain * (1 + spread) * spread / 12
	for row := 1; row <= side; row++ {
		above, here, below := &from[row-1], &from[row], &from[row+1]
		for col := 1; col <= side; col++ {
			c[row][col] = centre*here[col] +
				edge*(above[col]+below[col]+here[col-1]+here[col+1]) +
				corner*(above[col-1]+above[col+1]+below[col-1]+below[col+1])
		}
	}
}
