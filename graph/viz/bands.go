package viz

import (
	"slices"

	"github.com/strata/strata/graph"
)

// bands stacks the groups in the order of the forward pass, with an unnamed
// band before, between and after them for the nodes that have no group. It
// returns the bands' names and each node's band.
func bands(nodes graph.Description) (names []string, bandOf []int) {
	named := map[string]int{}
	names = []string{""}
	for _, name := range groupOrder(nodes) {
		named[name] = len(names)
		names = append(names, name, "")
	}
	bandOf = make([]int, len(nodes))
	for i, n := range nodes {
		if n.Group != "" {
			bandOf[i] = named[n.Group]
			continue
		}
		for _, in := range n.Inputs {
			bandOf[i] = max(bandOf[i], bandOf[in])
		}
		if !trains(n) {
			bandOf[i] += bandOf[i] % 2 // the unnamed band after a named one
		}
	}
	// What depends on nothing waits until it is needed.
	readers := readersOf(nodes)
	for i, n := range nodes {
		if n.Group != "" || len(n.Inputs) > 0 || len(readers[i]) == 0 {
			continue
		}
		bandOf[i] = len(names)
		for _, reader := range readers[i] {
			bandOf[i] = min(bandOf[i], bandOf[reader])
		}
		if n.Kind == graph.KindInput {
			bandOf[i] -= bandOf[i] % 2
		}
	}
	return names, bandOf
}

func groupOrder(nodes graph.Description) []string {
	var names []string
	for _, computing := range []bool{true, false} {
		for _, n := range nodes {
			if n.Group != "" && computing == (!isLeaf(n) && !trains(n)) {
				names = appendNew(names, n.Group)
			}
		}
	}
	sources := map[string][]string{}
	for _, n := range nodes {
		for _, in := range n.Inputs {
			if source := nodes[in]; !trains(n) && !isLeaf(source) && source.Group != "" {
				sources[n.Group] = appendNew(sources[n.Group], source.Group)
			}
		}
	}
	return flowOrder(names, func(name string) []string { return sources[name] })
}

// flowOrder puts every item after its sources. Among equals, and in a cycle,
// the given order decides.
func flowOrder[T comparable](items []T, sources func(T) []T) []T {
	waiting, placed := slices.Clone(items), map[T]bool{}
	var order []T
	for len(waiting) > 0 {
		next := max(0, slices.IndexFunc(waiting, func(item T) bool {
			return !slices.ContainsFunc(sources(item), func(source T) bool { return source != item && !placed[source] })
		}))
		order, placed[waiting[next]] = append(order, waiting[next]), true
		waiting = slices.Delete(waiting, next, next+1)
	}
	return order
}
