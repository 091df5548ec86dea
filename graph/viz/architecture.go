package viz

import (
	"cmp"
	"fmt"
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
	updated map[string]bool
}

// architecture makes the picture with one box for each layer.
func architecture(nodes graph.Description) *picture {
	net := &network{nodes: nodes, blockOf: make([]*block, len(nodes)), updated: map[string]bool{}}
	net.findBlocks()
	net.connect()
	net.assignParams()
	net.assignTimes()
	blocks := net.ordered()

	p, times := &picture{}, profileOf(nodes)
	for i, b := range blocks {
		p.nodes = append(p.nodes, net.box(b, times))
		for _, source := range b.sources {
			p.edges = append(p.edges, edge{from: slices.Index(blocks, source), to: i})
		}
		var lenders []*block
		for _, param := range b.borrowed {
			lenders = appendNew(lenders, net.blockOf[param])
		}
		for _, lender := range lenders {
			p.edges = append(p.edges, edge{from: slices.Index(blocks, lender), to: i, flow: flowTie})
		}
	}
	p.subtitle = joinPresent(" · ", net.parameterSummary(), times.summary())
	return p
}

func (net *network) findBlocks() {
	add := func(b *block) *block {
		net.blocks = append(net.blocks, b)
		return b
	}
	layers := map[string]*block{}
	for i, n := range net.nodes {
		if n.Updates != "" {
			net.updated[n.Updates] = true
		}
		switch compound := net.compoundBefore(n); {
		case trains(n):
		case n.Kind == graph.KindInput:
			net.blockOf[i] = add(&block{class: classInput, name: n.Name})
		case isLeaf(n):
		case len(n.Steps) > 0:
			net.blockOf[i] = add(&block{class: classCompound, name: n.Name, steps: n.Steps})
		case compound != nil:
			net.blockOf[i] = compound
		default:
			if layers[n.Group] == nil {
				layers[n.Group] = add(&block{class: classLayer, name: cmp.Or(n.Group, "other ops"), note: n.Note})
			}
			net.blockOf[i] = layers[n.Group]
		}
	}
}

// compoundBefore returns the compound op whose result n only unpacks or sums up.
func (net *network) compoundBefore(n graph.NodeInfo) *block {
	for _, in := range n.Inputs {
		if net.nodes[in].Kind == graph.KindParam {
			return nil
		}
	}
	for _, in := range n.Inputs {
		if b := net.blockOf[in]; b != nil && b.class == classCompound && (n.Group == "" || n.Group == net.nodes[in].Group) {
			return b
		}
	}
	return nil
}

// connect finds each block's sources and size. The size is the width of the
// last value that it hands on, or failing that of its last result.
func (net *network) connect() {
	readers, handsOn := readersOf(net.nodes), map[*block]bool{}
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
		if len(n.Shape) == 0 || b.class == classCompound {
			continue
		}
		if slices.ContainsFunc(readers[i], func(r int) bool { return net.blockOf[r] != nil && net.blockOf[r] != b }) {
			b.units, handsOn[b] = elements(n.Shape[1:]), true
		} else if !handsOn[b] && (len(n.Results) > 0 || len(readers[i]) == 0) {
			b.units = elements(n.Shape[1:])
		}
	}
}

// assignParams gives each parameter to the layer that its name begins with, or
// else to its first reader. Other layers that read it borrow it. Only the
// forward pass counts, since fusion moves gradients across layers.
func (net *network) assignParams() {
	readers := readersOf(net.nodes)
	for i, n := range net.nodes {
		if n.Kind != graph.KindParam {
			continue
		}
		var candidates, users []*block
		for _, b := range net.blocks {
			if b.class == classLayer && strings.HasPrefix(n.Name, b.name+".") {
				candidates = append(candidates, b)
			}
		}
		for _, reader := range readers[i] {
			if b := net.blockOf[reader]; b != nil {
				users = appendNew(users, b)
			}
		}
		owner := cmp.Or(append(candidates, users...)...)
		if owner == nil {
			owner = &block{class: classLayer, name: n.Name}
			net.blocks = append(net.blocks, owner)
		}
		net.blockOf[i], owner.own = owner, append(owner.own, i)
		for _, user := range users {
			if user != owner && user.class != classCompound {
				user.borrowed = append(user.borrowed, i)
			}
		}
	}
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

// ordered follows the data, and puts each input just before its first reader.
func (net *network) ordered() []*block {
	var order []*block
	for _, b := range flowOrder(net.blocks, func(b *block) []*block { return b.sources }) {
		if b.class == classInput {
			continue
		}
		for _, source := range b.sources {
			if source.class == classInput {
				order = appendNew(order, source)
			}
		}
		order = append(order, b)
	}
	for _, b := range net.blocks {
		order = appendNew(order, b)
	}
	return order
}

func (net *network) box(b *block, times profile) node {
	box := node{class: b.class, title: shortName(b.name), units: b.units, share: times.share(b.elapsed)}
	params := slices.Concat(b.borrowed, b.own)
	trained := slices.ContainsFunc(params, func(param int) bool { return net.updated[net.nodes[param].Name] })
	size := ""
	if b.units > 0 {
		size = fmt.Sprint(b.units)
	}
	box.aside = joinPresent(" ", size, shortName(b.note))
	switch {
	case b.class != classLayer:
	case len(params) > 0 && len(net.updated) > 0 && !trained:
		box.class = classFrozen
		box.aside = joinPresent(", ", box.aside, "frozen")
	case len(params) == 0 && b.units == 0:
		box.class = classCost
	}
	if results := slices.DeleteFunc(slices.Clone(b.results), func(r string) bool { return r == b.name }); len(results) > 0 {
		box.aside = joinPresent(" ", box.aside, "→ "+shortName(strings.Join(results, ", ")))
	}
	box.aside = joinPresent(" · ", box.aside, times.percent(b.elapsed))
	box.caption = net.caption(b)

	box.tell("name", b.name)
	box.tell("kind", box.class.style().legend)
	box.tell("size", size)
	box.tell("type", b.note)
	for _, param := range params {
		n, state := net.nodes[param], ""
		if net.blockOf[param] != b {
			state = "tied to " + net.blockOf[param].name
		}
		box.tell("parameter", joinPresent(", ", n.Name, shapeText(n.Shape), state))
	}
	box.tell("gives", strings.Join(b.results, ", "))
	box.tell("time", times.describe(b.elapsed))
	box.addSteps(b.steps)
	return box
}

// caption adds up a block's parameters, as in "784×1000 + 1000 = 785,000 parameters".
func (net *network) caption(b *block) string {
	var tied, terms []string
	for _, param := range b.borrowed {
		tied = append(tied, net.nodes[param].Name)
	}
	total := 0
	for _, param := range b.own {
		shape := net.nodes[param].Shape
		total += elements(shape)
		if len(shape) == 2 && shape[0] > 1 {
			terms = append(terms, shapeText(shape))
		} else {
			terms = append(terms, fmt.Sprint(elements(shape)))
		}
	}
	const mostTerms = 5
	var own, borrowed string
	if total > 0 {
		own = count(total, "parameter")
	}
	if sum := strings.Join(terms, " + "); len(terms) <= mostTerms && strings.ContainsAny(sum, "×+") {
		own = sum + " = " + own
	}
	if len(tied) > 0 {
		borrowed = "tied to " + shortName(strings.Join(tied, ", "))
	}
	return joinPresent(" + ", borrowed, own)
}

func (net *network) parameterSummary() string {
	total, trained := 0, 0
	for _, n := range net.nodes {
		if n.Kind == graph.KindParam {
			total += elements(n.Shape)
			if net.updated[n.Name] {
				trained += elements(n.Shape)
			}
		}
	}
	if trained == 0 || trained == total {
		return count(total, "parameter")
	}
	return count(trained, "trained parameter") + " · " + count(total-trained, "frozen parameter")
}
