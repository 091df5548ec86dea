package choose

import "math"

// Work is counted in floating-point operations and never by the clock, so that
// a seed gives the same weights on any machine. Two cores do about 10¹¹ a second.
const (
	leastWork, mostWork = 8e11, 1e13
	// workPerValue lets the budget grow with the data between those limits.
	workPerValue = 6e4
)

func (c *chooser) batch() int {
	return powerOfTwo(math.Sqrt(float64(c.data.Rows)), 16, 256)
}

// wantedEpochs is 100, more where that makes too few updates, and fewer for many rows.
func (c *chooser) wantedEpochs() int {
	const fewestUpdates = 600
	rows := float64(c.data.Rows)
	epochs := min(100*math.Sqrt(3000/rows), 100)
	return int(math.Ceil(max(epochs, min(fewestUpdates*float64(c.batch())/rows, 300))))
}

// affordableEpochs is how often the budget lets the chosen layers see every row.
func (c *chooser) affordableEpochs() int {
	// A weight costs 6 operations for each row, and its update as much as 20 rows.
	perWeight := 6 * (1 + 20/float64(c.batch()))
	rows := float64(c.data.Rows)
	// Very sparse rows hold less to learn than their width suggests.
	values := rows * float64(c.data.Width) * min(100*c.data.Density, 1)
	budget := min(max(workPerValue*values, leastWork), mostWork)
	return int(budget / (perWeight * c.weights() * rows))
}

func (c *chooser) weights() (count float64) {
	if c.program != nil {
		for _, p := range c.program.Params() {
			count += float64(len(p.Value.Data))
		}
		return max(count, 1)
	}
	below := c.data.Width
	for _, l := range c.Spec.Network.Layers {
		count, below = count+float64(below)*float64(l.Size), l.Size
	}
	if !c.predicts() {
		return max(2*count, 1)
	}
	outputs := len(c.data.Targets)
	if outputs == 1 && c.Spec.Network.Head == "classifier" {
		outputs = len(c.data.Targets[0].Classes)
	}
	return max(count+float64(below*outputs), 1)
}

func (c *chooser) epochs() int { return max(min(c.wantedEpochs(), c.affordableEpochs()), 1) }
