package viz

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/phrase"
)

// ops makes the picture with one box for each node.
func ops(nodes graph.Description, gradients bool) *picture {
	times := profileOf(nodes)
	net := newNetwork(nodes, false)
	frameOf := net.frames()
	shown := func(n graph.NodeInfo) bool { return gradients || !trains(n) }

	sizes, layers := map[string]string{}, newNetwork(nodes, true)
	for _, b := range layers.blocks {
		if b.class == classLayer && b.note != "" {
			sizes[b.name], _ = layers.size(b)
		}
	}
	members := map[frame]graph.Description{}
	for i, n := range nodes {
		if shown(n) {
			members[frameOf[i]] = append(members[frameOf[i]], n)
		}
	}
	p, frames, band := &picture{}, slices.SortedFunc(maps.Keys(members), net.compareFrames), -1
	for k, f := range frames {
		if k == 0 || f.band != frames[k-1].band {
			band++
		}
		p.groups = append(p.groups, opGroup(f.name, sizes[f.name], members[f], times))
		p.groups[k].band = band
	}

	position, computing := make([]int, len(nodes)), 0
	backward, trained := backwardPass(nodes), updatesOf(nodes)
	for i, n := range nodes {
		if !shown(n) {
			continue
		}
		position[i] = len(p.nodes)
		box := opNode(n, opClass(n, trained), times)
		box.group, box.backward = slices.Index(frames, frameOf[i]), backward[i]
		for k, in := range n.Inputs {
			if source := nodes[in]; shown(source) {
				p.edges = append(p.edges, edge{position[in], position[i], flowBetween(source, n), valueShape(source), operandLetter(n, k)})
				box.details = append(box.details, detail{cmp.Or(operandLetter(n, k), fmt.Sprint("input ", k+1)), operandText(source), &position[in]})
			}
		}
		p.nodes = append(p.nodes, box)
		if !isLeaf(n) {
			computing++
		}
	}
	p.subtitle = joinPresent(" · ", phrase.Count(computing, "op"), parameterSummary(nodes), times.summary())
	if !gradients && slices.ContainsFunc(nodes, trains) {
		p.subtitle += " · gradient left out"
	}
	return p
}

func opGroup(name, size string, members graph.Description, times profile) group {
	var note string
	var elapsed time.Duration
	for _, n := range members {
		if name != "" && (note == "" || !trains(n) && !isLeaf(n)) { // a linear layer may end in other units
			note = cmp.Or(n.Note, note)
		}
		elapsed += n.Elapsed
	}
	return group{name: shortName(name), lines: present(joinPresent(" ", size, shortName(note)), times.percent(elapsed))}
}

func opNode(n graph.NodeInfo, c class, times profile) node {
	box := node{class: c, title: shortName(titleOf(n)), aside: times.percent(n.Elapsed), share: times.share(n.Elapsed)}
	if n.Updates != "" {
		box.title = "update " + shortName(n.Updates)
		if n.Name != "update" {
			box.lines = append(box.lines, "along "+shortName(n.Name))
		}
	}
	if len(n.Results) > 0 {
		box.lines = append(box.lines, "→ "+shortName(strings.Join(n.Results, ", ")))
	}
	box.tell("name", n.Name)
	box.tell("formula", n.Formula)
	box.tell("kind", box.class.style().legend)
	box.tell("group", joinPresent(", ", n.Group, n.Note))
	box.tell("shape", valueShape(n))
	box.tell("updates", n.Updates)
	box.tell("gives", strings.Join(n.Results, ", "))
	box.tell("time", times.describe(n.Elapsed))
	box.addSteps(n.Steps)
	return box
}

func operandText(n graph.NodeInfo) string {
	text := titleOf(n) + ", " + valueShape(n)
	if !isLeaf(n) && n.Group != "" {
		text += ", from " + n.Group
	}
	return phrase.OneLine(text)
}

func (n *node) addSteps(steps []string) {
	for i, step := range steps {
		n.steps = append(n.steps, shorten(step, longestLine))
		n.tell(fmt.Sprint("step ", i+1), step)
	}
}

func opClass(n graph.NodeInfo, trained updates) class {
	switch {
	case trained.frozen(n):
		return classFrozenParam
	case n.Kind == graph.KindInput:
		return classInput
	case n.Kind == graph.KindParam:
		return classParam
	case n.Kind == graph.KindConstant:
		return classConstant
	case n.Kind == graph.KindUpdate:
		return classUpdate
	case n.Gradient:
		return classGradient
	case len(n.Steps) > 0:
		return classCompound
	case n.Kind == graph.KindStock:
		return classStock
	}
	return classOp
}

func flowBetween(source, reader graph.NodeInfo) flow {
	switch {
	case trains(source) || (reader.Kind == graph.KindUpdate && len(reader.Inputs) == 1):
		return flowGradient
	case trains(reader):
		return flowSaved
	}
	return flowValue
}
