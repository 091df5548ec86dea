package graph

import (
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// instruction is a node of the graph in a form that can be rewritten. Exactly
// one of field, param, constant, stock and op says where its value comes from.
type instruction struct {
	origin
	in    []*instruction
	typ   hm.Type
	shape tensor.Shape
	// image and formula are for pictures: see [NodeInfo].
	image   Image
	formula string

	field    string
	param    *Param
	constant gorgonia.Value
	stock    gorgonia.Op
	op       Op

	// updates is the parameter that the value is the direction for. The value
	// then goes to the optimiser, and to no other instruction.
	updates *Param
}

type namedInstruction struct {
	name  string
	value *instruction
}

// plan is what a graph has to compute, and nothing else.
type plan struct {
	outputs, reports []namedInstruction
	costs            []*instruction
	updates          []*instruction
	exact            bool // the updates are the gradient of the costs
}

// planner translates the nodes that the results depend on.
type planner struct {
	graph *Graph
	seen  map[*Node]*instruction
	// expands says whether an op with a formula gives way to it.
	expands func(op *Op) bool
}

// lacksKernel is true of the ops that only their formula computes.
func lacksKernel(op *Op) bool { return op.Run == nil && op.operator.each == nil }

// newPlan translates g, with its updates if train is set. Gradients that nobody
// needs, and outputs that keep does not want, are left behind.
func newPlan(g *Graph, train bool, keep func(output string) bool, expands func(*Op) bool) *plan {
	directions := map[*Param]*Node{}
	exact := len(g.costs) > 0 && !g.inexact &&
		!slices.ContainsFunc(g.params, func(p *Param) bool { return !p.Frozen && !p.Statistic && len(g.directions[p]) > 0 })
	if train {
		g.differentiate()
		for _, p := range g.params {
			if !p.Frozen && len(g.directions[p]) > 0 {
				directions[p] = g.addAll(g.directions[p])
				if uses := len(g.directions[p]); p.Statistic && uses > 1 { // their sum would overshoot
					directions[p] = g.Scale(directions[p], 1/float64(uses))
				}
			}
		}
	}
	g.mark()
	t, p := planner{g, map[*Node]*instruction{}, expands}, &plan{exact: exact}
	for _, out := range g.outputs {
		if keep(out.name) {
			p.outputs = append(p.outputs, namedInstruction{out.name, t.translate(out.node)})
		}
	}
	for _, report := range g.reports {
		if keep(report.name) {
			p.reports = append(p.reports, namedInstruction{report.name, t.translate(report.node)})
		}
	}
	if !train {
		return p
	}
	for _, cost := range g.costs {
		p.costs = append(p.costs, t.translate(cost))
	}
	// The top layer's operands are the most recently used, so it goes first.
	for _, param := range slices.Backward(g.params) {
		if direction, ok := directions[param]; ok {
			value, owner := t.translate(direction), t.translate(g.paramNodes[param])
			p.updates = append(p.updates, &instruction{
				origin: origin{owner.scope, true}, in: []*instruction{value},
				typ: value.typ, shape: value.shape, op: Op{Name: "update", form: view{}}, updates: param,
			})
		}
	}
	return p
}

func (t planner) translate(n *Node) *instruction {
	if done, ok := t.seen[n]; ok {
		return done
	}
	g := t.graph
	custom, ours := n.Op().(*customOp)
	if input, fed := g.fed[n]; fed && input != n {
		return t.translate(input)
	} else if twin := g.admit(n); twin != n { // as for the sum that Grad puts behind a shared node
		return t.translate(twin)
	} else if ours && custom.op.Formula != nil && t.expands(&custom.op) {
		t.seen[n] = t.translate(g.onBehalf(g.origins[n], custom.op.title(), func() *Node {
			g.formulaKey = custom.op.key
			result := custom.op.Formula()
			g.formulaKey = 0
			if g.own(result); !slices.Equal(matrixShape(result.Shape()), matrixShape(n.Shape())) {
				g.failf("op %q has the shape %v, but its formula has %v", custom.name, n.Shape(), result.Shape())
			}
			return g.reshape(result, n.Shape())
		}))
		return t.seen[n]
	}
	ins := &instruction{origin: g.origins[n], typ: n.Type(), shape: n.Shape()}
	t.seen[n] = ins
	for _, operand := range operands(n) {
		ins.in = append(ins.in, t.translate(operand))
	}
	switch {
	case ours:
		ins.op = custom.op
	case len(ins.in) == 0:
		t.translateLeaf(n, ins)
	default:
		ins.stock = n.Op()
	}
	// Grad's sums are in no scope, and join the one that their terms share.
	apart := func(in *instruction) bool { return in.scope.name != ins.in[0].scope.name }
	if ins.gradient && ins.scope.name == "" && (ins.stock != nil || ins.op.form == sum{}) && len(ins.in) > 0 && !slices.ContainsFunc(ins.in, apart) {
		ins.scope = ins.in[0].scope
	}
	ins.findImage()
	return ins
}

func (t planner) translateLeaf(n *Node, ins *instruction) {
	if ins.constant = t.graph.constants[n]; ins.constant != nil {
		return
	}
	for field, node := range t.graph.inputs {
		if node == n {
			ins.field, ins.scope = field, scope{}
			return
		}
	}
	for param, node := range t.graph.paramNodes {
		if node == n {
			ins.param = param
			return
		}
	}
	if n.Value() == nil {
		t.graph.failf("node %q has no value: use Input and Param for variables, and an Op for random numbers, since Gorgonia's cannot be seeded", n.Name())
	}
	ins.constant = n.Value()
}

// results returns the instructions whose values the caller reads.
func (p *plan) results() []*instruction {
	var results []*instruction
	for _, named := range slices.Concat(p.outputs, p.reports) {
		results = append(results, named.value)
	}
	return append(results, p.costs...)
}

// schedule orders the instructions. The updates come after everything else, so
// that no parameter changes before its last reader has run.
func (p *plan) schedule() []*instruction {
	var order []*instruction
	done := map[*instruction]bool{}
	var visit func(ins *instruction)
	visit = func(ins *instruction) {
		if done[ins] {
			return
		}
		done[ins] = true
		for _, operand := range ins.in {
			visit(operand)
		}
		order = append(order, ins)
	}
	for _, result := range p.results() {
		visit(result)
	}
	for _, update := range p.updates {
		for _, operand := range update.in {
			visit(operand)
		}
	}
	return append(order, p.updates...)
}
