package graph

import (
	"slices"
)

// fuseProducts folds into each matrix product the op that is its only reader: a
// scaling, the sum with another product, an activation, an activation's slope,
// or a parameter's update. The product's result then never travels to memory
// and back.
func (p *plan) fuseProducts() {
	order := p.schedule()
	readers := map[*instruction]int{}
	for _, result := range p.results() {
		readers[result]++
	}
	for _, ins := range order {
		for _, operand := range ins.in {
			readers[operand]++
		}
	}
	private := func(ins *instruction) (product, bool) {
		form, ok := ins.op.form.(product)
		return form, ok && readers[ins] == 1
	}
	for _, ins := range order {
		if len(ins.in) == 0 {
			continue
		}
		first := ins.in[0]
		if form, ok := private(ins.in[0]); ok {
			ins.absorb(form, private)
		} else if readers[ins.in[0]] == 1 && ins.updates == nil {
			ins.absorbWindow(ins.in[0])
		}
		if ins.scope.name == "" && ins.in[0] != first { // an activation outside a layer does not take the layer's name away
			ins.scope = first.scope
		}
		if ins.updates != nil {
			ins.isolate()
		}
	}
	p.fusePooling()
}

// absorb turns ins into the product that is its first operand, extended by what
// ins did, where the kernel can do that.
func (ins *instruction) absorb(first product, private func(*instruction) (product, bool)) {
	operands := slices.Clone(ins.in[0].in)
	first.terms = slices.Clone(first.terms)
	switch form := ins.op.form.(type) {
	case scaling:
		if !first.bare() || form.factor == 0 {
			return
		}
		for i := range first.terms {
			first.terms[i].Scale *= form.factor
		}
	case sum:
		second, ok := private(ins.in[1])
		if !ok || !first.bare() || !second.bare() {
			return
		}
		first.terms, operands = append(first.terms, second.terms...), append(operands, ins.in[1].in...)
	case Activation:
		if first.activation != Identity || first.slopeOf != Identity {
			return
		}
		first.activation = form
	case slope:
		if !first.bare() {
			return
		}
		first.slopeOf, operands = form.of, append(operands, ins.in[1])
	default:
		if ins.updates == nil || slices.ContainsFunc(operands, (*instruction).mayBeParam) {
			return
		}
	}
	ins.in, ins.op = operands, Op{Name: first.name(), form: first}
}

// mayBeParam reports whether the value can share storage with a parameter, and
// so change while the updates run.
func (ins *instruction) mayBeParam() bool {
	if _, isView := ins.op.form.(view); isView || ins.stock != nil {
		return slices.ContainsFunc(ins.in, (*instruction).mayBeParam)
	}
	return ins.param != nil
}

// isolate copies an update's direction where that is a parameter's own storage.
func (ins *instruction) isolate() {
	direction := ins.in[0]
	if _, fused := ins.op.form.(product); fused || !direction.mayBeParam() {
		return
	}
	ins.in = []*instruction{{
		origin: ins.origin, in: []*instruction{direction}, typ: direction.typ, shape: direction.shape,
		op: Op{Name: "copy", Run: func(out Matrix, in []Matrix, _ Draws) { copy(out.Data, in[0].Data) }},
	}}
}
