package viz

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/strata/strata/graph"
)

// block is a box of the architecture: an input, a layer, a compound op with what
// unpacks it, or ops outside any layer that belong together. Blocks form no cycle.
type block struct {
	// members are inputs and ops of the forward pass, and own and borrowed are
	// parameters. All are positions in the description.
	members, own, borrowed []int

	class      class
	name, note string
	// value is the member that gives the block its size, or -1.
	value   int
	sources []link
	elapsed time.Duration
}

// link is a value that comes from another block.
type link struct {
	from  *block
	value int
}

// network is a graph seen as blocks.
type network struct {
	nodes graph.Description
	// readers holds only those of the forward pass.
	readers [][]int
	// fixed marks the values that depend on no input.
	fixed   []bool
	blocks  []*block // each after its sources
	blockOf []*block // for members and parameters
	// homes has the block that each node counts for, if any.
	homes []*block
}

func newNetwork(nodes graph.Description, boxes bool) *network {
	net := &network{nodes: nodes, readers: readersOf(nodes), fixed: make([]bool, len(nodes)), blockOf: make([]*block, len(nodes))}
	for i, n := range nodes {
		net.readers[i] = slices.DeleteFunc(net.readers[i], func(r int) bool { return trains(nodes[r]) })
		net.fixed[i] = n.Kind != graph.KindInput && len(net.data(i)) == 0
	}
	net.findBlocks(boxes)
	for _, b := range net.blocks {
		b.sources = net.linksInto(b)
		net.measure(b)
		net.identify(b)
	}
	net.assignParams()
	net.blocks = flowOrder(net.blocks)
	for i, n := range nodes {
		if net.homes = append(net.homes, net.home(i)); net.homes[i] != nil {
			net.homes[i].elapsed += n.Elapsed
		}
	}
	return net
}

func (net *network) isParam(i int) bool { return net.nodes[i].Kind == graph.KindParam }

// data returns the inputs of a node that depend on the batch.
func (net *network) data(i int) []int {
	return slices.DeleteFunc(slices.Clone(net.nodes[i].Inputs), func(in int) bool { return net.fixed[in] })
}

// params returns the parameters that a block's members read.
func (net *network) params(b *block) (params []int) {
	for _, i := range b.members {
		for _, in := range net.nodes[i].Inputs {
			if net.isParam(in) {
				params = appendNew(params, in)
			}
		}
	}
	return params
}

func (net *network) linksInto(b *block) (links []link) {
	for _, i := range b.members {
		for _, in := range net.nodes[i].Inputs {
			if from := net.blockOf[in]; from != nil && from != b && !net.isParam(in) {
				links = appendNew(links, link{from, in})
			}
		}
	}
	return links
}

// measure takes a block's size from the last value that leaves it. A value that
// depends on the block's parameters goes first, then one that another block reads.
func (net *network) measure(b *block) {
	learned, best := map[int]bool{}, 0
	b.value = -1
	for _, i := range b.members {
		n, rank := net.nodes[i], 0
		if len(n.Steps) > 0 {
			b.value = -1
			return
		}
		learned[i] = slices.ContainsFunc(n.Inputs, func(in int) bool { return net.isParam(in) || learned[in] })
		if slices.ContainsFunc(net.readers[i], func(r int) bool { return net.blockOf[r] != b }) {
			rank = 1
		} else if len(n.Results) == 0 && len(net.readers[i]) > 0 {
			continue
		}
		if learned[i] {
			rank += 2
		}
		if len(n.Shape) > 0 && rank >= best {
			b.value, best = i, rank
		}
	}
}

// identify names a block after its input, its compound op, its group or its parameters. Others have no name.
func (net *network) identify(b *block) {
	first := func(fits func(n graph.NodeInfo) bool) (graph.NodeInfo, bool) {
		at := slices.IndexFunc(b.members, func(i int) bool { return fits(net.nodes[i]) })
		return net.nodes[b.members[max(at, 0)]], at >= 0
	}
	params := net.params(b)
	if n, ok := first(func(n graph.NodeInfo) bool { return n.Kind == graph.KindInput }); ok {
		b.class, b.name, b.note = classInput, n.Name, n.Note
	} else if n, ok := first(func(n graph.NodeInfo) bool { return len(n.Steps) > 0 }); ok {
		b.class, b.name = classCompound, n.Name
	} else if n, ok := first(func(n graph.NodeInfo) bool { return n.Group != "" }); ok {
		b.class, b.name, b.note = classLayer, n.Group, net.note(b)
	} else if b.class = classLoose; len(params) > 0 && b.value >= 0 {
		b.class, b.name = classLayer, layerName(net.nodes[params[len(params)-1]], net.nodes[params[0]])
	}
	if b.value < 0 && b.class != classInput && b.class != classCompound {
		b.class = classCost
	}
}

// note has those of a layer's parts, and then its own last one: a linear layer may end in other units.
func (net *network) note(b *block) string {
	var parts []string
	var own string
	for _, i := range b.members {
		if n := net.nodes[i]; n.Group == net.group(b) {
			own = cmp.Or(n.Note, own)
		} else {
			parts = appendNew(parts, n.Note)
		}
	}
	return joinPresent(", ", append(parts, own)...)
}

// layerName is the "trunk" of "trunk.bias", or else the name of the weights.
func layerName(bias, weights graph.NodeInfo) string {
	if dot := strings.LastIndexByte(bias.Name, '.'); dot > 0 {
		return bias.Name[:dot]
	}
	return weights.Name
}

// assignParams gives each parameter to a layer that reads it: the one that its name
// begins with, or else the first. Other layers that read it borrow it, and so does
// what comes before its owner. To a penalty or a compound op it is a source.
func (net *network) assignParams() {
	for i, n := range net.nodes {
		if !net.isParam(i) {
			continue
		}
		var users []*block
		for _, reader := range net.readers[i] {
			if b := net.blockOf[reader]; b != nil {
				users = appendNew(users, b)
			}
		}
		owner := net.owner(n, users)
		net.blockOf[i], owner.own = owner, append(owner.own, i)
		for _, user := range users {
			switch {
			case user == owner:
			case user.class == classLayer || follows(owner, user, func(b *block) []link { return b.sources }):
				user.borrowed = append(user.borrowed, i)
			default:
				user.sources = append(user.sources, link{owner, i})
			}
		}
	}
}

func (net *network) owner(param graph.NodeInfo, users []*block) *block {
	isLayer := func(b *block) bool { return b.class == classLayer }
	named := func(b *block) bool { return isLayer(b) && strings.HasPrefix(param.Name, b.name+".") }
	if owner := cmp.Or(first(users, named), first(users, isLayer), first(net.blocks, named), cmp.Or(users...)); owner != nil {
		return owner
	}
	unread := &block{class: classLayer, name: param.Name, value: -1}
	net.blocks = append(net.blocks, unread)
	return unread
}

func first(blocks []*block, fits func(*block) bool) *block {
	if i := slices.IndexFunc(blocks, fits); i >= 0 {
		return blocks[i]
	}
	return nil
}

// group returns the scope that a block's ops were built in.
func (net *network) group(b *block) (name string) {
	for _, i := range b.members {
		name = cmp.Or(name, net.nodes[i].Group)
	}
	return name
}

// home gives a gradient to a block of its group, if possible one that it reads from.
func (net *network) home(i int) *block {
	n := net.nodes[i]
	if b := net.blockOf[i]; b != nil || n.Group == "" {
		return b
	}
	ofGroup := func(b *block) bool {
		return b != nil && net.has(b, func(member graph.NodeInfo) bool { return member.Group == n.Group })
	}
	var read []*block
	for _, in := range n.Inputs {
		if !net.isParam(in) {
			read = append(read, net.homes[in])
		}
	}
	return cmp.Or(first(read, ofGroup), first(net.blocks, ofGroup))
}

// flowOrder puts every block after its sources, and otherwise keeps their order.
func flowOrder(blocks []*block) (order []*block) {
	placed := map[*block]bool{}
	var place func(b *block)
	place = func(b *block) {
		if placed[b] {
			return
		}
		placed[b] = true
		for _, source := range b.sources {
			place(source.from)
		}
		order = append(order, b)
	}
	for _, b := range blocks {
		place(b)
	}
	return order
}
