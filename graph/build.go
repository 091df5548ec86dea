package graph

import (
	"fmt"
	"sync"

	"gorgonia.org/gorgonia"

	// Gorgonia's own requirement of this module panics at start-up.
	_ "go4.org/unsafe/assume-no-moving-gc"
)

// building serialises graph construction, during which Gorgonia writes to globals.
var building sync.Mutex

// guarded runs f under the lock, and returns its failure or panic as an error.
func guarded(f func()) (err error) {
	building.Lock()
	defer building.Unlock()
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case buildError:
			err = failure.err
		default:
			err = fmt.Errorf("building the graph: %v", failure)
		}
	}()
	f()
	return nil
}

func newGraph(rows int, widths map[string]int, scratch map[string]*Param, trains bool) *Graph {
	return &Graph{
		expr: gorgonia.NewGraph(), rows: rows, widths: widths, scratch: scratch, trains: trains,
		substitutes: map[string]*Node{},
		missing:     map[*Node]*Node{},
		constants:   map[*Node]gorgonia.Value{},
		admitted:    map[int64]*Node{},
		lessOne:     map[*Node]*Node{},
		fed:         map[*Node]*Node{},
		origins:     map[*Node]origin{},
		inputs:      map[string]*Node{},
		paramNodes:  map[*Param]*Node{},
		directions:  map[*Param][]*Node{},
		opCounts:    map[string]uint64{},
	}
}

// differentiate adds the gradient of the summed costs to the directions. It is
// the only call of Grad for the parameters: a second one would silently repeat the first.
func (g *Graph) differentiate() {
	if len(g.costs) == 0 {
		return
	}
	cost := g.addAll(g.costs)
	reached := map[*Node]bool{}
	g.reach(cost, reached)
	var trained []*Param
	var nodes []*Node
	for _, p := range g.params {
		if !p.Frozen && !p.Statistic && reached[g.paramNodes[p]] {
			trained, nodes = append(trained, p), append(nodes, g.paramNodes[p])
		}
	}
	if len(trained) == 0 {
		return
	}
	g.refuseWrongGradients(reached, nodes)
	g.mark()
	g.inGradient = true
	grads, err := gorgonia.Grad(cost, nodes...)
	if err != nil {
		g.failf("differentiating the cost: %w", err)
	}
	for i, p := range trained {
		g.directions[p] = append(g.directions[p], grads[i])
	}
}

// reach finds the nodes that a gradient arrives at from n.
func (g *Graph) reach(n *Node, reached map[*Node]bool) {
	if reached[n] {
		return
	}
	reached[n] = true
	inputs := operands(n)
	if len(inputs) == 0 {
		return
	}
	op, ok := n.Op().(gorgonia.SDOp)
	if !ok {
		g.failf("the cost depends on the op %q, which has no symbolic derivative", n.Op())
	}
	for i, differentiable := range op.DiffWRT(len(inputs)) {
		if differentiable {
			g.reach(inputs[i], reached)
		}
	}
}

func (g *Graph) addAll(terms []*Node) *Node {
	total := terms[0]
	for _, term := range terms[1:] {
		total = g.Add(total, term)
	}
	return total
}

// operands returns a node's inputs, in order.
func operands(n *Node) []*Node {
	var inputs []*Node
	for it := n.Graph().From(n.ID()); it.Next(); {
		inputs = append(inputs, it.Node().(*Node))
	}
	return inputs
}
