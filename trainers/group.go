package trainers

import (
	"cmp"
	"context"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/trainers/optimize"
)

// Group is the processes that train one network together, as one of them sees
// it: an MPI communicator, for example. All run the same stages on the same data
// from the same weights, and each takes its share of every batch.
//
// All return together when they finish, diverge or are interrupted. After any
// other error the rest still wait for the one that failed, which must end them.
type Group interface {
	// Rank numbers the processes from 0 up to their Size.
	Rank() int
	Size() int
	// Sum32 and Sum64 wait for all processes, and replace each value by its sum
	// over them. All get the same bits.
	Sum32(values []float32) error
	Sum64(values []float64) error
}

type oneProcess struct{}

func (oneProcess) Rank() int             { return 0 }
func (oneProcess) Size() int             { return 1 }
func (oneProcess) Sum32([]float32) error { return nil }
func (oneProcess) Sum64([]float64) error { return nil }

// group is a [Group] during one stage.
type group struct {
	Group
	// The processes synchronise after every so many steps, after each epoch, and after the last step.
	every, perEpoch, lastStep int
	interrupted               bool // whether any of them was, at that time
}

func (t *Trainer) newGroup(perEpoch, lastStep int) *group {
	if t.Group == nil || t.Group.Size() == 1 {
		return &group{Group: oneProcess{}, every: 1, perEpoch: perEpoch}
	}
	return &group{Group: t.Group, every: max(t.AverageEvery, 1), perEpoch: perEpoch, lastStep: lastStep}
}

// share returns the part of some rows that falls to this process.
func (g *group) share(rows int) (first, end int) {
	return g.Rank() * rows / g.Size(), (g.Rank() + 1) * rows / g.Size()
}

// sumOverShares turns a problem on this process's rows into one on the whole batch, unless each
// process steps by itself. Costs and directions are means over rows, so each share counts by its rows.
func (g *group) sumOverShares(own optimize.Problem, batches *batches) optimize.Problem {
	if g.Size() == 1 || g.every > 1 {
		return own
	}
	gradient, cost := make([]float32, len(own.X)), make([]float64, 1)
	collect := func(_ *optimize.Block, offset int, direction []float32) {
		kernel.Scale(gradient[offset:offset+len(direction)], float32(batches.part), direction)
	}
	whole := own
	whole.Evaluate = func(sink optimize.Sink) (_ float64, err error) {
		if cost[0], err = own.Evaluate(collect); err != nil {
			return 0, err
		}
		if err := g.Sum32(gradient); err != nil {
			return 0, err
		}
		for i := range own.Blocks {
			b := &own.Blocks[i]
			if b.Sparse {
				drainRows(b, gradient, sink)
				continue
			}
			kernel.ParallelValues(b.Rows*b.Cols, func(first, end int) { sink(b, b.Offset+first, gradient[b.Offset+first:b.Offset+end]) })
		}
		cost[0] *= batches.part
		err = g.Sum64(cost)
		return cost[0], err
	}
	return whole
}

// drainRows hands over the rows of a table that any process has read, and clears them for the next step.
func drainRows(b *optimize.Block, gradient []float32, sink optimize.Sink) {
	for offset := b.Offset; offset < b.Offset+b.Rows*b.Cols; offset += b.Cols {
		if row := gradient[offset:][:b.Cols]; slices.ContainsFunc(row, func(x float32) bool { return x != 0 }) {
			sink(b, offset, row)
			clear(row)
		}
	}
}

// synchronises reports whether the processes do so after a step, and then have the same weights.
func (g *group) synchronises(step int) bool {
	return step%g.every == 0 || step%g.perEpoch == 0 || step == g.lastStep
}

// stepsApart returns the steps since the processes last synchronised, up to and with the given one.
func (g *group) stepsApart(step int) int { return 1 + min((step-1)%g.every, (step-1)%g.perEpoch) }

// exchange sums the metrics over the processes, and tells all of any one's
// interruption, in one message. It returns the seconds of the first process.
func (g *group) exchange(ctx context.Context, seconds float64, metrics []float64) (float64, error) {
	if g.Size() == 1 {
		return seconds, nil
	}
	const clock, interruptions = 0, 1
	message := append(make([]float64, 2, 2+len(metrics)), metrics...)
	if g.Rank() == 0 {
		message[clock] = seconds
	}
	if ctx.Err() != nil {
		message[interruptions] = 1
	}
	err := g.Sum64(message)
	g.interrupted = message[interruptions] > 0
	copy(metrics, message[2:])
	return message[clock], err
}

func (g *group) average(weights []float32) error {
	kernel.Scale(weights, 1/float32(g.Size()), weights)
	return g.Sum32(weights)
}

// interruption returns why training must stop before the next step, if it must.
func (g *group) interruption(ctx context.Context) error {
	switch {
	case g.Size() == 1:
		return ctx.Err()
	case g.interrupted:
		return cmp.Or(ctx.Err(), context.Canceled)
	}
	return nil
}

// scan is [dataset.Scan] of this process's share of the rows.
func (g *group) scan(source dataset.Source, program *graph.Program, visit func(first int, b dataset.Batch) error) error {
	start, end := g.share(source.Len())
	size, widths := program.BatchRows(), source.Widths()
	for _, field := range program.Inputs() {
		size = min(size, max(scanValues/max(widths[field], 1), 16))
	}
	return dataset.Scan(stretch{source, start, end}, program.Inputs(), size, func(first int, b dataset.Batch) error { return visit(start+first, b) })
}

// scanValues bounds a field of one batch of a scan.
const scanValues = 1 << 20

// stretch is the positions of a source from start up to end.
type stretch struct {
	dataset.Source
	start, end int
}

func (s stretch) Len() int { return s.end - s.start }

func (s stretch) Read(into dataset.Batch, shuffle uint64, first int) error {
	return s.Source.Read(into, shuffle, s.start+first)
}
