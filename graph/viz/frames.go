package viz

import (
	"cmp"
	"math"
	"slices"

	"github.com/strata/strata/graph"
)

// frame holds the nodes of a group or, without a name, those between two bands of groups.
type frame struct {
	band  int
	name  string
	block *block // nil without a name, and for a group that has no part in the forward pass
}

// frames puts each group in the odd band after those of its sources, so that groups which do
// not depend on each other share one. The even bands are for the nodes outside any group.
func (net *network) frames() (frameOf []frame) {
	bandOf, last := map[*block]int{}, 0
	for _, b := range net.blocks {
		band := 0
		for _, source := range b.sources {
			band = max(band, bandOf[source.from]+bandOf[source.from]%2)
		}
		if net.group(b) != "" {
			band++
		}
		bandOf[b], last = band, max(last, band)
	}
	frameOf = make([]frame, len(net.nodes))
	for i, n := range net.nodes {
		switch b := net.homes[i]; {
		case n.Group == "":
			frameOf[i].band = net.looseBand(n, frameOf)
		case b != nil && net.group(b) == n.Group:
			frameOf[i] = frame{bandOf[b], n.Group, b}
		default:
			b = first(net.blocks, func(b *block) bool { return net.group(b) == n.Group })
			if frameOf[i] = (frame{last | 1, n.Group, b}); b != nil {
				frameOf[i].band = bandOf[b]
			}
		}
	}
	// What depends on nothing waits until it is needed.
	readers := readersOf(net.nodes)
	for i, n := range slices.Backward(net.nodes) {
		if n.Group == "" && len(readers[i]) > 0 && (net.fixed[i] || isInput(n)) {
			f := frameOf[slices.MinFunc(readers[i], func(a, b int) int { return frameOf[a].band - frameOf[b].band })]
			if frameOf[i] = f; trains(n) {
				frameOf[i] = frame{band: f.band + f.band%2}
			} else if n.Kind != graph.KindConstant {
				frameOf[i] = frame{band: f.band &^ 1}
			}
		}
	}
	// No edge joins two frames side by side. Shared weights, or the sum of their gradients, stand above both.
	for i, n := range net.nodes {
		for _, in := range n.Inputs {
			if a, b := frameOf[in], frameOf[i]; a != b && a.band == b.band {
				frameOf[map[bool]int{true: in, false: i}[isLeaf(net.nodes[in]) && !trains(n)]] = frame{band: a.band - 1}
			}
		}
	}
	return frameOf
}

// looseBand puts a node below what it reads, but a gradient above those that it comes from.
func (net *network) looseBand(n graph.NodeInfo, frameOf []frame) int {
	below, above := 0, math.MaxInt
	for _, in := range n.Inputs {
		if band := frameOf[in].band; trains(net.nodes[in]) && !net.fixed[in] {
			above = min(above, band&^1)
		} else if !net.isParam(in) {
			below = max(below, band+band%2)
		}
	}
	if above < math.MaxInt && trains(n) {
		return above
	}
	return below
}

// compareFrames orders them from the top down, and in a band as the forward pass reaches them.
func (net *network) compareFrames(a, b frame) int {
	return cmp.Or(a.band-b.band, slices.Index(net.blocks, a.block)-slices.Index(net.blocks, b.block), cmp.Compare(a.name, b.name))
}
