package viz

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/phrase"
)

// architecture makes the picture with one box for each layer.
func architecture(nodes graph.Description) *picture {
	net, p, times := newNetwork(nodes, true), &picture{groups: []group{{}}}, profileOf(nodes)
	if len(net.blocks) == 0 { // there are only constants
		return ops(nodes, false)
	}
	for i, b := range net.blocks {
		var operands []int
		if b.name == "" && (b.class == classLoose || b.class == classCost) {
			b.name, operands = net.formula(b)
		}
		p.nodes = append(p.nodes, net.box(b, times))
		var sources, lenders []*block
		shapes := map[*block][]string{}
		for _, l := range b.sources {
			sources, shapes[l.from] = appendNew(sources, l.from), appendNew(shapes[l.from], valueShape(nodes[l.value]))
		}
		for _, source := range sources {
			var letters []string
			for k, value := range operands {
				if net.blockOf[value] == source {
					letters = append(letters, letter(k))
				}
			}
			p.edges = append(p.edges, edge{slices.Index(net.blocks, source), i, flowValue, shortName(strings.Join(shapes[source], ", ")), strings.Join(letters, ", ")})
		}
		for _, param := range b.borrowed {
			lenders = appendNew(lenders, net.blockOf[param])
		}
		for _, lender := range lenders {
			p.edges = append(p.edges, edge{from: slices.Index(net.blocks, lender), to: i, flow: flowTie})
		}
	}
	p.subtitle = joinPresent(" · ", parameterSummary(nodes), times.summary())
	return p
}

// size is the shape of a row that the block hands on, and units its number of values.
func (net *network) size(b *block) (size string, units int) {
	if b.value < 0 {
		return "", 0
	}
	n := net.nodes[b.value]
	if _, size, _ = strings.Cut(valueShape(n), "×"); size == "" {
		size = "1"
	}
	return size, elements(n.Shape[1:])
}

// activated finds the activation in a name such as "sigmoid(A·B + bias)".
var activated = regexp.MustCompile(`^(\pL+)\((.*)\)$`)

// doings returns a block's convolutions and poolings, and the note with the ops outside any layer that end the block.
func (net *network) doings(b *block) (windows, note string) {
	var sliding, after []string
	note = b.note
	for k, i := range b.members {
		n := net.nodes[i]
		name := n.Name
		if parts := activated.FindStringSubmatch(name); parts != nil && b.class == classLayer {
			name, note = parts[2], cmp.Or(note, parts[1])
		}
		if net.slides(i) && b.class != classLoose {
			sliding = appendNew(sliding, name)
		} else if k > 0 && n.Group == "" && b.value >= 0 && b.class != classLoose && !net.fixed[i] && !slices.ContainsFunc(n.Inputs, func(in int) bool { return net.fixed[in] && net.nodes[in].Kind != graph.KindConstant }) {
			after = append(after, n.Name)
		}
	}
	if after != nil {
		note = joinPresent(" ", note, "then "+strings.Join(after, ", "))
	}
	return strings.Join(sliding, ", "), note
}

func (net *network) box(b *block, times profile) node {
	size, units := net.size(b)
	windows, note := net.doings(b)
	box := node{class: b.class, title: shortName(b.name), share: times.share(b.elapsed)}
	if b.class != classLoose { // beside a formula, a size would read as a factor
		box.aside, box.units = strings.Replace(joinPresent(" ", size, shortName(note)), " then ", ", then ", 1), units
	}
	params := slices.Concat(b.borrowed, b.own)
	trained := updatesOf(net.nodes)
	if b.class == classLayer && len(params) > 0 && !slices.ContainsFunc(params, func(param int) bool { return !trained.frozen(net.nodes[param]) }) {
		box.class, box.aside = classFrozen, joinPresent(", ", box.aside, "frozen")
	}
	var results, steps, ops []string
	for _, i := range b.members {
		n := net.nodes[i]
		for _, result := range n.Results {
			results = appendNew(results, result)
		}
		if steps = append(steps, n.Steps...); !isInput(n) {
			ops = append(ops, n.Name)
		}
	}
	if others := slices.DeleteFunc(slices.Clone(results), func(r string) bool { return r == b.name }); len(others) > 0 {
		box.aside = joinPresent(" ", box.aside, "→ "+shortName(strings.Join(others, ", ")))
	}
	box.aside = joinPresent(" · ", box.aside, times.percent(b.elapsed))
	if windows == "" && len(params) == 0 && b.class == classLayer { // it has nothing else to say what it does
		windows = strings.Join(slices.Compact(slices.Clone(ops)), ", ")
	}
	box.lines = present(joinPresent(" · ", shortName(windows), net.caption(b)))

	box.tell("name", b.name)
	box.tell("kind", box.class.style().legend)
	box.tell("size", size)
	box.tell("type", note)
	box.tell("ops", strings.Join(ops, "; "))
	for _, param := range params {
		n, state := net.nodes[param], ""
		if net.blockOf[param] != b {
			state = "tied to " + net.blockOf[param].name
		}
		box.tell("parameter", joinPresent(", ", n.Name, shapeText(n.Shape), state))
	}
	box.tell("gives", strings.Join(results, ", "))
	box.tell("time", times.describe(b.elapsed))
	box.addSteps(steps)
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
		own = phrase.Count(total, "parameter")
	}
	if sum := strings.Join(terms, " + "); len(terms) <= mostTerms && strings.ContainsAny(sum, "×+") {
		own = sum + " = " + own
	}
	if len(tied) > 0 {
		borrowed = "tied to " + shortName(strings.Join(tied, ", "))
	}
	return joinPresent(" + ", borrowed, own)
}
