package viz

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/strata/strata/graph"
)

// block is a box of the architecture: an input, a group's ops, or a compound op
// with whatever follows it in its group.
type block struct {
	class      class
	name, note string
	steps      []string
	units      int
	sources    []*block
	results    []string
	elapsed    time.Duration
	// own and borrowed are parameters, as positions in the description.
	own, borrowed []int
}

// network is a graph seen as blocks.
type network struct {
	nodes   graph.Description
	blocks  []*block
	blockOf []*block // for the forward pass's inputs and ops, and for parameters
	updates updates
}

func newNetwork(nodes graph.Description) *network {
	net := &network{nodes: nodes, blockOf: make([]*block, len(nodes)), updates: updatesOf(nodes)}
	net.findBlocks()
	net.connect()
	net.measure()
	net.assignParams()
	net.assignTimes()
	return net
}

func (net *network) findBlocks() {
	add := func(b *block) *block {
		net.blocks = append(net.blocks, b)
		return b
	}
	layers := map[string]*block{}
	for i, n := range net.nodes {
		switch host := net.host(n); {
		case trains(n):
		case n.Kind == graph.KindInput:
			net.blockOf[i] = add(&block{class: classInput, name: n.Name, note: n.Note})
		case isLeaf(n):
		case len(n.Steps) > 0:
			net.blockOf[i] = add(&block{class: classCompound, name: n.Name, steps: n.Steps})
		case host != nil:
			net.blockOf[i] = host
		default:
			if layers[n.Group] == nil {
				layers[n.Group] = add(&block{class: classLayer, name: cmp.Or(n.Group, "other ops"), note: n.Note})
			}
			net.blockOf[i] = layers[n.Group]
		}
	}
}

// host returns the block that an op without parameters only extends: a compound
// op whose result it unpacks or, if it has no group, the block whose value it
// passes on.
func (net *network) host(n graph.NodeInfo) *block {
	if slices.ContainsFunc(n.Inputs, net.isParam) {
		return nil
	}
	for _, in := range n.Inputs {
		if b := net.blockOf[in]; b != nil && b.class == classCompound && n.Group == net.nodes[in].Group {
			return b
		}
	}
	if n.Group != "" || len(n.Inputs) == 0 {
		return nil
	}
	source := net.blockOf[n.Inputs[0]]
	if slices.ContainsFunc(n.Inputs, func(in int) bool { return net.blockOf[in] != source || !slices.Equal(n.Shape, net.nodes[in].Shape) }) {
		return nil
	}
	return source
}

func (net *network) isParam(i int) bool { return net.nodes[i].Kind == graph.KindParam }

func (net *network) connect() {
	for i, n := range net.nodes {
		b := net.blockOf[i]
		if b == nil {
			continue
		}
		for _, in := range n.Inputs {
			if source := net.blockOf[in]; source != nil && source != b {
				b.sources = appendNew(b.sources, source)
			}
		}
		for _, result := range n.Results {
			b.results = appendNew(b.results, result)
		}
	}
}

// measure takes a block's size from the last value that leaves it. A value that
// depends on the block's parameters goes first, then one that another block reads.
func (net *network) measure() {
	readers, learned, best := readersOf(net.nodes), make([]bool, len(net.nodes)), map[*block]int{}
	for i, n := range net.nodes {
		b := net.blockOf[i]
		if b == nil || b.class == classCompound || len(n.Shape) == 0 {
			continue
		}
		learned[i] = slices.ContainsFunc(n.Inputs, func(in int) bool { return net.isParam(in) || (learned[in] && net.blockOf[in] == b) })
		rank := 0
		if slices.ContainsFunc(readers[i], func(r int) bool { return net.blockOf[r] != nil && net.blockOf[r] != b }) {
			rank = 1
		} else if len(n.Results) == 0 && slices.ContainsFunc(readers[i], func(r int) bool { return net.blockOf[r] == b }) {
			continue
		}
		if learned[i] {
			rank += 2
		}
		if rank >= best[b] {
			b.units, best[b] = elements(n.Shape[1:]), rank
		}
	}
}

// assignParams gives each parameter to a layer that reads it: the one that its
// name begins with, or else the first. Other layers that read it borrow it. Only
// the forward pass counts, since fusion moves gradients across layers.
func (net *network) assignParams() {
	readers := readersOf(net.nodes)
	for i, n := range net.nodes {
		if !net.isParam(i) {
			continue
		}
		var users []*block
		for _, reader := range readers[i] {
			if b := net.blockOf[reader]; b != nil {
				users = appendNew(users, b)
			}
		}
		owner := net.owner(n, users)
		net.blockOf[i], owner.own = owner, append(owner.own, i)
		for _, user := range users {
			if user != owner && user.units > 0 {
				user.borrowed = append(user.borrowed, i)
			} else if user != owner { // a penalty, or a compound op
				user.sources = appendNew(user.sources, owner)
			}
		}
	}
}

func (net *network) owner(param graph.NodeInfo, users []*block) *block {
	isLayer := func(b *block) bool { return b.class == classLayer && b.units > 0 }
	named := func(b *block) bool { return isLayer(b) && strings.HasPrefix(param.Name, b.name+".") }
	if owner := cmp.Or(first(users, named), first(users, isLayer), first(net.blocks, named), cmp.Or(users...)); owner != nil {
		return owner
	}
	unread := &block{class: classLayer, name: param.Name}
	net.blocks = append(net.blocks, unread)
	return unread
}

func first(blocks []*block, fits func(*block) bool) *block {
	if i := slices.IndexFunc(blocks, fits); i >= 0 {
		return blocks[i]
	}
	return nil
}

// assignTimes charges each block for its ops and for their gradients.
func (net *network) assignTimes() {
	ofGroup := map[string]*block{}
	for i, n := range net.nodes {
		if b := net.blockOf[i]; b != nil && !isLeaf(n) && ofGroup[n.Group] == nil {
			ofGroup[n.Group] = b
		}
	}
	for i, n := range net.nodes {
		if b := cmp.Or(net.blockOf[i], ofGroup[n.Group]); b != nil {
			b.elapsed += n.Elapsed
		}
	}
}

// ordered follows the data, with each input beside its first reader: above it,
// unless it would part the reader from its source and there is room below.
func (net *network) ordered() []*block {
	isInput := func(b *block) bool { return b.class == classInput }
	computing := slices.DeleteFunc(flowOrder(net.blocks, func(b *block) []*block { return b.sources }), isInput)
	var order []*block
	for i, b := range computing {
		roomBelow := i == len(computing)-1 || !slices.Contains(computing[i+1].sources, b)
		tail := []*block{b}
		for _, source := range b.sources {
			if !isInput(source) || slices.Contains(order, source) {
				continue
			}
			if roomBelow && len(order) > 0 && slices.Contains(b.sources, order[len(order)-1]) {
				tail = append(tail, source)
			} else {
				order = append(order, source)
			}
		}
		order = append(order, tail...)
	}
	for _, b := range net.blocks {
		order = appendNew(order, b)
	}
	return order
}
