package graph

import (
	"fmt"
	"slices"
	"time"
)

// Kind tells the nodes of a [Description] apart.
type Kind string

// The kinds of node.
const (
	KindInput    Kind = "input"
	KindParam    Kind = "parameter"
	KindConstant Kind = "constant"
	KindOp       Kind = "op"
	// KindStock is an op of Gorgonia's own.
	KindStock Kind = "stock op"
	// KindUpdate hands a direction to the optimiser, often from a fused product.
	KindUpdate Kind = "update"
)

// Description is a compiled graph as plain data: the nodes that run, after
// differentiation and fusion, in the order in which they run.
type Description []NodeInfo

// NodeInfo describes one node.
type NodeInfo struct {
	Kind Kind
	// Name is a field's or a parameter's name, or what an op computes. In a
	// product, the letters A, B, C... stand for the inputs in order.
	Name string
	// Formula, if set, writes out a pass of elementwise ops in the same letters, as in "A + exp(0.5 B) × C".
	Formula string
	// Steps lists what happens inside a compound op, such as a Gibbs chain.
	Steps []string
	// Group and Note come from [Graph.Scope].
	Group, Note string
	// Inputs are positions in the description.
	Inputs []int
	// Shape is empty for a scalar.
	Shape []int
	// Image is the shape of each row, where a convolution or pooling takes it for an image.
	Image Image
	// Gradient marks the nodes that exist only to train.
	Gradient bool
	// Updates names the parameter that a node of [KindUpdate] changes.
	Updates string
	// Results lists the outputs and metrics that the node is, and "cost" if it
	// is minimised.
	Results []string
	// Elapsed is the time spent in the node by the steps run with Profile set.
	Elapsed time.Duration
}

// Describe returns the graph that runs on batches of so many rows, with the
// gradient and the updates where the program trains.
func (p *Program) Describe(rows int) (Description, error) {
	m, err := p.machine(rows, len(p.trained) > 0)
	if err != nil {
		return nil, err
	}
	position := map[*instruction]int{}
	nodes := make(Description, len(m.order))
	for i, ins := range m.order {
		position[ins] = i
		nodes[i] = NodeInfo{
			Kind: ins.kind(), Name: ins.label(), Steps: slices.Clone(ins.op.Steps), Shape: slices.Clone(ins.shape),
			Group: ins.scope.name, Note: ins.scope.note, Gradient: ins.gradient, Formula: ins.formula, Image: ins.image,
		}
		for _, operand := range ins.in {
			nodes[i].Inputs = append(nodes[i].Inputs, position[operand])
		}
		if ins.updates != nil {
			nodes[i].Updates = ins.updates.Name
		}
		if op, ok := m.ops[ins]; ok {
			nodes[i].Elapsed = op.elapsed
		}
	}
	results := slices.Concat(m.plan.outputs, m.plan.reports)
	for _, cost := range m.plan.costs {
		results = append(results, namedInstruction{"cost", cost})
	}
	for _, result := range results {
		node := &nodes[position[result.value]]
		node.Results = append(node.Results, result.name)
	}
	return nodes, nil
}

func (ins *instruction) kind() Kind {
	switch {
	case ins.field != "":
		return KindInput
	case ins.param != nil:
		return KindParam
	case ins.constant != nil:
		return KindConstant
	case ins.stock != nil:
		return KindStock
	case ins.updates != nil:
		return KindUpdate
	}
	return KindOp
}

func (ins *instruction) label() string {
	switch {
	case ins.field != "":
		return ins.field
	case ins.param != nil:
		return ins.param.Name
	case ins.constant != nil && len(ins.shape) == 0:
		return fmt.Sprint(ins.constant)
	case ins.constant != nil:
		return "constant"
	case ins.stock != nil:
		return ins.stock.String()
	}
	return ins.op.Name
}
