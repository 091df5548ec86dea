package viz

import (
	"slices"
	"strings"

	"github.com/strata/strata/graph"
)

// findBlocks starts with a block for each input and op of the forward pass, and
// merges those that belong together wherever that closes no cycle. If boxes is set,
// the blocks are the boxes of the architecture, and otherwise the frames around ops.
func (net *network) findBlocks(boxes bool) {
	for i, n := range net.nodes {
		if trains(n) || n.Kind == graph.KindParam || n.Kind == graph.KindConstant {
			continue
		}
		net.blockOf[i] = &block{members: []int{i}}
		net.blocks = append(net.blocks, net.blockOf[i])
		for _, in := range n.Inputs {
			if net.blockOf[in] != nil && net.continues(i, in, boxes) {
				net.merge(net.blockOf[in], net.blockOf[i])
			}
		}
	}
	// A group's separate parts are one block too, but a layer that is applied twice is two.
	ofGroup := map[string][]*block{}
	for _, b := range net.blocks {
		if name := net.group(b); name != "" && !net.has(b, isInput) && (!boxes || !net.has(b, isCompound)) {
			params := net.params(b)
			if !slices.ContainsFunc(ofGroup[name], func(other *block) bool {
				return !slices.ContainsFunc(net.params(other), func(p int) bool { return slices.Contains(params, p) }) && net.merge(other, b)
			}) {
				ofGroup[name] = append(ofGroup[name], b)
			}
		}
	}
	net.blocks = slices.DeleteFunc(net.blocks, func(b *block) bool { return b.members == nil })
}

func isInput(n graph.NodeInfo) bool    { return n.Kind == graph.KindInput }
func isCompound(n graph.NodeInfo) bool { return len(n.Steps) > 0 }

func (net *network) has(b *block, fits func(graph.NodeInfo) bool) bool {
	return slices.ContainsFunc(b.members, func(i int) bool { return fits(net.nodes[i]) })
}

// continues reports whether an op belongs to the block of one of its inputs.
func (net *network) continues(op, in int, boxes bool) bool {
	n, source, from := net.nodes[op], net.nodes[in], net.blockOf[in]
	params := slices.DeleteFunc(slices.Clone(n.Inputs), func(in int) bool { return !net.isParam(in) })
	switch {
	case boxes && isCompound(n):
		return false
	case boxes && net.has(from, isCompound): // what unpacks its result
		return n.Group == source.Group && len(params) == 0
	case n.Group != "":
		// In the architecture, a layer's box also holds the parts that it calls, such as "trunk.norm".
		group := net.group(from)
		return !isInput(source) && (n.Group == source.Group || boxes && group != "" && strings.HasPrefix(n.Group+".", group+"."))
	case slices.ContainsFunc(net.readers[in], func(r int) bool { return r != op }):
		return false
	}
	// What is left is an op outside any layer, and the only reader of that input.
	loose := net.group(from) == "" && !net.has(from, isInput)
	switch {
	case net.fixed[in]: // such as weights that are transposed or masked
		return loose
	case len(net.data(op)) == 1 && slices.Equal(n.Shape, source.Shape) && len(params) == 0: // an activation
		return len(source.Results) == 0 && !net.slides(op)
	case len(net.data(op)) == 1 && slices.Equal(n.Shape, source.Shape) && !net.slides(op): // a bias
		return loose && !slices.ContainsFunc(params, func(p int) bool { return elements(net.nodes[p].Shape) > elements(n.Shape[min(1, len(n.Shape)):]) })
	}
	// The terms of a cost, or a mask and its use. Weights and windows make a box of their own.
	return loose && len(params) == 0 && len(net.params(from)) == 0 && !net.slides(op) && !slices.ContainsFunc(from.members, net.slides) && len(source.Results) == 0
}

// slides reports whether an op makes an image from another, as convolution and pooling do.
func (net *network) slides(op int) bool {
	n := net.nodes[op]
	return n.Image.Size() > 0 && !isProduct(n) && slices.ContainsFunc(n.Inputs, func(in int) bool {
		from := net.nodes[in]
		return from.Image.Size() > 0 && from.Image != n.Image || net.isParam(in) && len(from.Shape) > 1 && from.Shape[0] > 1
	})
}

// merge moves b into a, unless a third block lies between them.
func (net *network) merge(a, b *block) bool {
	around := func(of *block) []link {
		return slices.DeleteFunc(net.linksInto(of), func(l link) bool { return of == a && l.from == b || of == b && l.from == a })
	}
	if a == b || follows(a, b, around) || follows(b, a, around) {
		return false
	}
	for _, i := range b.members {
		net.blockOf[i] = a
	}
	a.members, b.members = slices.Sorted(slices.Values(append(a.members, b.members...))), nil
	return true
}

// follows reports whether the links lead back from a block to an earlier one.
func follows(later, earlier *block, into func(*block) []link) bool {
	seen := map[*block]bool{}
	for waiting := []*block{later}; len(waiting) > 0; waiting = waiting[1:] {
		for _, l := range into(waiting[0]) {
			if !seen[l.from] {
				seen[l.from], waiting = true, append(waiting, l.from)
			}
		}
	}
	return seen[earlier]
}
