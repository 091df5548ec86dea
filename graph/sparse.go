package graph

import (
	"slices"

	"github.com/strata/strata/internal/kernel"
)

// sparseUpdate is the form of an update that goes to the rows that lookups have read, and never
// builds the whole table's gradient. Its operands are the gradient and the ids of each lookup.
type sparseUpdate struct {
	// keys holds an id above the position of its gradient in rows, so that sorting fixes the order of each sum.
	keys []uint64
	rows [][]float32
	sum  []float32
}

// fuseLookups gives that form to the updates of the tables that only lookups read.
func (p *plan) fuseLookups() {
	for _, update := range p.updates {
		if _, plain := update.op.form.(view); !plain {
			continue
		}
		if operands := lookupsBehind(update.in[0]); operands != nil && !slices.ContainsFunc(operands, (*instruction).mayBeParam) {
			update.in, update.op = operands, Op{Name: "update the rows read", form: new(sparseUpdate)}
		}
	}
}

// lookupsBehind returns the operands of a sum of lookups' gradients, or nil for any other value.
func lookupsBehind(ins *instruction) []*instruction {
	if ins.op.operator == operators["GatherGrad"] {
		return slices.Clone(ins.in)
	}
	if _, isSum := ins.op.form.(sum); isSum {
		if left, right := lookupsBehind(ins.in[0]), lookupsBehind(ins.in[1]); left != nil && right != nil {
			return append(left, right...)
		}
	}
	return nil
}

// run hands over the direction of each row that has one. Unless the step is sparse, the others get zeros.
func (u *sparseUpdate) run(table *Param, in []Matrix, step *Step) {
	cols := table.Value.Cols
	u.keys, u.rows, u.sum = u.keys[:0], u.rows[:0], slices.Grow(u.sum[:0], cols)[:cols]
	for ; len(in) > 0; in = in[2:] {
		for k, id := range in[1].Data { // which the lookup has checked
			u.keys, u.rows = append(u.keys, uint64(id)<<32|uint64(len(u.rows))), append(u.rows, in[0].Data[k*cols:][:cols])
		}
	}
	slices.Sort(u.keys)
	for id, keys := 0, u.keys; id < table.Value.Rows && (len(keys) > 0 || !step.Sparse); id++ {
		if step.Sparse {
			id = int(keys[0] >> 32)
		}
		for clear(u.sum); len(keys) > 0 && int(keys[0]>>32) == id; keys = keys[1:] {
			kernel.AddScaled(u.sum, u.sum, 1, u.rows[uint32(keys[0])])
		}
		if !step.Sparse || slices.ContainsFunc(u.sum, func(x float32) bool { return x != 0 }) {
			step.Update(table, id*cols, u.sum)
		}
	}
}
