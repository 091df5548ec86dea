package trainers

import (
	"slices"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/trainers/optimize"
)

// newProblem moves the trained parameters into one vector, with the running
// statistics last, and presents the graph as a function of it.
func newProblem(l *loop) optimize.Problem {
	learned, statistics := splitTrained(l.program)
	trained, size := slices.Concat(learned, statistics), 0
	for _, p := range trained {
		size += len(p.Value.Data)
	}
	weights, blocks, blockOf := make([]float32, 0, size), make([]optimize.Block, len(trained)), map[*graph.Param]*optimize.Block{}
	for i, p := range trained {
		offset := len(weights)
		weights = append(weights, p.Value.Data...)
		p.Value.Data = slices.Clip(weights[offset:])
		blocks[i] = optimize.Block{Name: p.Name, Offset: offset, Rows: p.Value.Rows, Cols: p.Value.Cols, Bias: p.Bias, Rate: l.stage.rate(p)}
		blocks[i].Sparse = l.stage.Schedule.lazy() && slices.Contains(l.program.Tables(), p)
		blockOf[p] = &blocks[i]
	}
	var sink optimize.Sink
	update := func(p *graph.Param, offset int, direction []float32) {
		if l.gradients != nil {
			copy(l.gradients[p][offset:], direction)
		}
		block := blockOf[p]
		sink(block, block.Offset+offset, direction)
	}
	return optimize.Problem{X: weights, Blocks: blocks, HasCost: l.program.HasCost(), Evaluate: func(s optimize.Sink) (float64, error) {
		sink = s
		return l.evaluate(update)
	}}
}

func (s *Schedule) lazy() bool {
	_, lazy := s.Optimizer.(optimize.Lazy)
	return lazy
}
