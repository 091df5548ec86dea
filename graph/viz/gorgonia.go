package viz

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"

	"github.com/strata/strata/graph"
)

// FromGorgonia returns any Gorgonia graph in the form that [Write] draws.
//
// Gorgonia has only variables. Those that gorgonia.Grad differentiated count as
// parameters; in a graph without a gradient, those that hold a value do. The
// others are inputs. Groups come from gorgonia.WithGroupName: an op without one
// joins that of a variable that it reads, or else that of its first input, and
// a gradient joins that of the node that it belongs to.
func FromGorgonia(g *gorgonia.ExprGraph) graph.Description {
	if g == nil {
		return nil
	}
	var order []*gorgonia.Node
	var nodes graph.Description
	position := map[*gorgonia.Node]int{}
	var visit func(n *gorgonia.Node) int
	visit = func(n *gorgonia.Node) int {
		if at, ok := position[n]; ok {
			return at
		}
		var inputs []int
		for it := g.From(n.ID()); it != nil && it.Next(); {
			inputs = append(inputs, visit(it.Node().(*gorgonia.Node)))
		}
		position[n] = len(nodes)
		order, nodes = append(order, n), append(nodes, graph.NodeInfo{Inputs: inputs, Shape: n.Shape()})
		return position[n]
	}
	for _, n := range g.AllNodes() {
		visit(n)
	}

	differentiated := slices.ContainsFunc(order, func(n *gorgonia.Node) bool { return n.Deriv() != nil })
	for i, n := range order {
		nodes[i].Kind, nodes[i].Name = kindAndName(n, len(nodes[i].Inputs) == 0, differentiated)
	}
	markGradient(nodes, order)
	inheritGroups(nodes, order, position)
	return nodes
}

func kindAndName(n *gorgonia.Node, leaf, differentiated bool) (graph.Kind, string) {
	switch {
	case n.Op() == nil && (n.Deriv() != nil || (!differentiated && n.Value() != nil)):
		return graph.KindParam, ownName(n, "parameter")
	case n.Op() == nil:
		return graph.KindInput, ownName(n, "input")
	case leaf && n.Value() != nil && n.IsScalar():
		return graph.KindConstant, ownName(n, fmt.Sprint(n.Value()))
	case leaf && n.Value() != nil:
		return graph.KindConstant, ownName(n, "constant")
	}
	return graph.KindStock, joinPresent(" = ", ownName(n, ""), stockName(n.Op().String()))
}

// stockName tidies what one of Gorgonia's ops prints. The elementwise ones add whether they keep their operands' type.
func stockName(printed string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(printed, " false"), " true")
	if name == "-" || name == "÷" || name == "^" { // Here the operands' order matters.
		name = "A " + strings.ReplaceAll(name, "-", "−") + " B"
	}
	return name
}

// ownName avoids Node.Name, which makes a name up where the user gave none.
func ownName(n *gorgonia.Node, otherwise string) string {
	if name := privateText(n, "name"); name != "" {
		return name
	}
	return otherwise
}

// privateText reads a field that Gorgonia lets users set, but not get.
func privateText(n *gorgonia.Node, field string) string {
	if value := reflect.ValueOf(n).Elem().FieldByName(field); value.Kind() == reflect.String {
		return value.String()
	}
	return ""
}

// markGradient flags what Grad added: the derivatives, what follows from them,
// and what only they read.
func markGradient(nodes graph.Description, order []*gorgonia.Node) {
	readers, forward := readersOf(nodes), make([]bool, len(nodes))
	for i, n := range slices.Backward(order) {
		forward[i] = n.Op() == nil || n.Deriv() != nil || slices.ContainsFunc(readers[i], func(r int) bool { return forward[r] })
	}
	isGradient := func(i int) bool { return nodes[i].Gradient }
	for i, n := range order {
		follows := slices.ContainsFunc(nodes[i].Inputs, func(in int) bool { return isGradient(in) && len(nodes[in].Inputs) > 0 })
		nodes[i].Gradient = !forward[i] && (len(n.DerivOf()) > 0 || follows || privateText(n, "group") == gradientGroup)
	}
	for i := range slices.Backward(order) {
		if !forward[i] && len(readers[i]) > 0 && !slices.ContainsFunc(readers[i], func(r int) bool { return !isGradient(r) }) {
			nodes[i].Gradient = true
		}
	}
	for i, n := range order {
		for _, of := range n.DerivOf() {
			if of.Op() == nil && nodes[i].Gradient {
				nodes[i].Results = appendNew(nodes[i].Results, "gradient of "+ownName(of, "parameter"))
			}
		}
	}
}

// The groups that Grad puts its nodes in.
const (
	gradientGroup = "gradients"
	strayGroup    = "undifferentiated nodes"
)

func inheritGroups(nodes graph.Description, order []*gorgonia.Node, position map[*gorgonia.Node]int) {
	for i, n := range order {
		if name := privateText(n, "group"); name != gradientGroup && name != strayGroup {
			nodes[i].Group = name
		}
		for _, variables := range []bool{true, false} {
			for _, in := range nodes[i].Inputs {
				if nodes[i].Group == "" && !nodes[i].Gradient && variables == (order[in].Op() == nil) {
					nodes[i].Group = nodes[in].Group
				}
			}
		}
	}
	readers := readersOf(nodes)
	for i, n := range slices.Backward(order) {
		if !nodes[i].Gradient || isLeaf(nodes[i]) {
			continue
		}
		if of := n.DerivOf(); len(of) > 0 {
			nodes[i].Group = nodes[position[of[0]]].Group
		} else if len(readers[i]) > 0 {
			nodes[i].Group = nodes[readers[i][0]].Group
		}
	}
}
