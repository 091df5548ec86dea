package viz

import (
	"slices"
	"strings"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/phrase"
)

func trains(n graph.NodeInfo) bool { return n.Gradient || n.Kind == graph.KindUpdate }

func isLeaf(n graph.NodeInfo) bool {
	return n.Kind == graph.KindInput || n.Kind == graph.KindParam || n.Kind == graph.KindConstant
}

func isProduct(n graph.NodeInfo) bool { return strings.Contains(n.Name, "·") }

func readersOf(nodes graph.Description) [][]int {
	readers := make([][]int, len(nodes))
	for i, n := range nodes {
		for _, in := range n.Inputs {
			readers[in] = append(readers[in], i)
		}
	}
	return readers
}

// directions finds the updates, and the ops that do nothing but put together an
// update's direction. Their values have the parameter's shape, which those of
// the forward pass have not.
func directions(nodes graph.Description) []bool {
	readers, direction := readersOf(nodes), make([]bool, len(nodes))
	for i, n := range slices.Backward(nodes) {
		otherUse := slices.ContainsFunc(readers[i], func(r int) bool {
			return !direction[r] || isProduct(nodes[r]) || !slices.Equal(nodes[r].Shape, n.Shape)
		})
		plain := !isLeaf(n) && len(n.Steps) == 0 && len(n.Results) == 0
		direction[i] = n.Kind == graph.KindUpdate || (plain && len(readers[i]) > 0 && !otherUse)
	}
	return direction
}

// tidied counts all directions as gradient, also those that come from no cost, such
// as the statistics of contrastive divergence. It also names Gorgonia's ops.
func tidied(nodes graph.Description) graph.Description {
	nodes = slices.Clone(nodes)
	for i, direction := range directions(nodes) {
		nodes[i].Gradient = nodes[i].Gradient || direction
		if nodes[i].Kind == graph.KindStock {
			nodes[i].Name = stockName(nodes[i].Name)
		}
	}
	return nodes
}

// backwardPass finds the nodes that run back up from a cost.
func backwardPass(nodes graph.Description) []bool {
	backward := make([]bool, len(nodes))
	for i, direction := range directions(nodes) {
		backward[i] = trains(nodes[i]) && (!direction || slices.ContainsFunc(nodes[i].Inputs, func(in int) bool { return backward[in] }))
	}
	return backward
}

// updates holds the names of the parameters that a graph trains.
type updates map[string]bool

func updatesOf(nodes graph.Description) updates {
	u := updates{}
	for _, n := range nodes {
		if n.Updates != "" {
			u[n.Updates] = true
		}
	}
	return u
}

// frozen reports whether n is a parameter that stays as it is while others train.
func (u updates) frozen(n graph.NodeInfo) bool {
	return n.Kind == graph.KindParam && len(u) > 0 && !u[n.Name]
}

func parameterSummary(nodes graph.Description) string {
	u, free, frozen := updatesOf(nodes), 0, 0
	for _, n := range nodes {
		if u.frozen(n) {
			frozen += elements(n.Shape)
		} else if n.Kind == graph.KindParam {
			free += elements(n.Shape)
		}
	}
	if frozen == 0 {
		return phrase.Count(free, "parameter")
	}
	return phrase.Count(free, "trained parameter") + " · " + phrase.Count(frozen, "frozen parameter")
}
