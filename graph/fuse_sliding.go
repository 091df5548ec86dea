package graph

import (
	"slices"

	"github.com/strata/strata/internal/kernel"
)

// absorbWindow is absorb for a convolution under an activation, and for the gradient
// of max pooling under the slope of the activation that was pooled.
func (ins *instruction) absorbWindow(first *instruction) {
	a := first.op.attributes
	switch form := first.op.form.(type) {
	case convolution:
		if f, ok := ins.op.form.(Activation); ok && form.activation == Identity && form.way != toWeights {
			form.activation = f
			ins.in, ins.op = first.in, form.op(f.String()+"("+first.op.Name+")", a)
		}
	case routing:
		if s, ok := ins.op.form.(slope); ok && form.slopeOf == Identity && ins.in[1] == first.in[1] {
			form.slopeOf = s.of
			ins.in, ins.op = first.in, Op{Name: first.op.Name + " ⊙ " + ins.op.Name, form: form, attributes: a,
				Run: func(out Matrix, in []Matrix, draws Draws) { form.run(out, in, a, draws) }}
		}
	}
}

// fusePooling keeps out of memory the responses of a convolution that are only max-pooled, and
// their gradient. Both keep their shapes, but hold the pooled form, which all their readers then know.
func (p *plan) fusePooling() {
	order, readers := p.schedule(), map[*instruction][]*instruction{}
	for _, result := range p.results() {
		readers[result] = []*instruction{{}} // the caller
	}
	for _, ins := range order {
		for _, operand := range ins.in {
			readers[operand] = append(readers[operand], ins)
		}
	}
	for _, ins := range order {
		if ins.op.operator == operators["MaxPool"] && 2*size(ins.shape) <= size(ins.in[0].shape) {
			for changed, op := range pooledOps(ins, readers) {
				changed.op = op
			}
		}
	}
}

// pooledOps returns the ops that work on the pooled form of a pooling's input, or nil if some reader needs it whole.
func pooledOps(pooling *instruction, readers map[*instruction][]*instruction) map[*instruction]Op {
	responses, pool := pooling.in[0], slidingOf(pooling.op.attributes)
	ops := map[*instruction]Op{pooling: {Name: pooling.op.Name, form: view{}}}
	convert := func(ins *instruction, want way) bool {
		form, ok := ins.op.form.(convolution)
		if !ok || form.way != want || form.pool != nil {
			return false
		}
		s := slidingOf(ins.op.attributes)
		form.pool = &pool
		ops[ins] = form.op(ins.op.Name, ins.op.attributes)
		return s.Y.Windows() == pool.Y.Size && s.X.Windows() == pool.X.Size
	}
	if !convert(responses, toResponses) {
		return nil
	}
	for _, grad := range readers[responses] {
		form, routes := grad.op.form.(routing)
		if grad == pooling {
			continue
		} else if !routes || grad.in[0] == responses || !slices.Equal(grad.op.attributes, pooling.op.attributes) {
			return nil
		}
		ops[grad] = Op{Name: grad.op.Name, Run: func(out Matrix, in []Matrix, _ Draws) {
			from, n := pooledForm(in[1], &pool).Data, len(in[0].Data)
			kernel.ParallelValues(n, func(first, end int) {
				kernel.Slope(kernel.Activation(form.slopeOf), out.Data[first:end], in[0].Data[first:end], from[first:end])
				copy(out.Data[n+first:n+end], from[n+first:])
			})
		}}
		for _, r := range readers[grad] {
			switch {
			case sumsChannels(r, pool.Channels, readers):
				ops[r] = Op{Name: r.op.Name, Run: func(out Matrix, in []Matrix, _ Draws) {
					pooled := pooledForm(in[0], &pool).Slice(0, in[0].Rows)
					clear(out.Data)
					kernel.ColumnSums(out.Data[:pooled.Cols], pooled)
				}}
			case len(r.in) < 2 || r.in[0] == r.in[1]:
				return nil
			case r.in[0] == grad && convert(r, toImages), r.in[1] == grad && convert(r, toWeights):
			default:
				return nil
			}
		}
	}
	return ops
}

// sumsChannels reports whether ins is a sum over the rows that only goes on to be summed over the pixels, as for a bias.
func sumsChannels(ins *instruction, channels int, readers map[*instruction][]*instruction) bool {
	for _, name := range []string{"SumRows", "Reshape"} {
		if ins.op.operator != operators[name] || len(readers[ins]) != 1 {
			return false
		}
		ins = readers[ins][0]
	}
	return ins.op.operator == operators["SumRows"] && size(ins.shape) == channels
}

// pooledForm returns the start of some responses' storage, as [kernel.Convolution.Pool] fills it. Without a pool it is all of them.
func pooledForm(responses Matrix, pool *kernel.Sliding) Matrix {
	if pool == nil {
		return responses
	}
	rows, cols := 2*responses.Rows, pool.Windows()*pool.Channels
	return Matrix{Rows: rows, Cols: cols, Data: responses.Data[:rows*cols]}
}
