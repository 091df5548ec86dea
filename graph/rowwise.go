package graph

import "slices"

// Rowwise reports whether each row of the outputs follows from that row of the batch
// alone, wherever it stands. Rows may then be added to a batch, and change nothing.
// It is false for random numbers, and for an op of your own without a formula.
func (p *Program) Rowwise() (rowwise bool) {
	const rows = 1009 // a prime, so that its multiples mark the axis of the batch
	err := guarded(func() {
		plan := p.plan(newGraph(rows, p.widths, p.scratch, false), func(op *Op) bool { return op.operator == nil || lacksKernel(op) })
		fromBatch := map[*instruction]bool{}
		rowwise = !slices.ContainsFunc(plan.schedule(), func(ins *instruction) bool {
			o := ins.op.operator
			if fromBatch[ins] = ins.field != "" || slices.ContainsFunc(ins.in, func(in *instruction) bool { return fromBatch[in] }); o != nil && o.random {
				return true
			} else if !fromBatch[ins] || ins.field != "" {
				return false
			}
			r, c := matrixDims(ins.shape)
			return o == nil || r%rows != 0 || c%rows == 0 || o.name == "Gather" && fromBatch[ins.in[0]]
		})
	})
	return rowwise && err == nil
}
