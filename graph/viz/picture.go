package viz

import (
	"slices"
	"strings"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/phrase"
)

// picture is what every format shows, before any layout.
type picture struct {
	level           Level
	title, subtitle string
	nodes           []node
	edges           []edge
	groups          []group // from the top down
}

type node struct {
	class class
	// The title and the aside share the first line.
	title, aside string
	lines, steps []string
	// units says how wide a layer is.
	units int
	// group and backward, which is set for the gradient, apply to the ops level.
	group    int
	backward bool
	share    float64
	details  []detail
}

// detail is a row of what the page tells about a node.
type detail struct {
	Name, Value string
	// Link is the node that the row is about, if that is another.
	Link *int `json:",omitempty"`
}

type edge struct {
	from, to int
	flow     flow
	// shape is that of the value, and operand the letter that its reader calls it.
	shape, operand string
}

// group is a frame of the picture. Those of one band stand side by side, and
// nodes outside any scope lie in unnamed ones.
type group struct {
	band  int
	name  string
	lines []string
}

func newPicture(nodes graph.Description, options Options) *picture {
	var p *picture
	if options.Level == Architecture {
		p = architecture(nodes)
	} else {
		p = ops(nodes, !options.NoGradients)
	}
	p.level, p.title = options.Level, shorten(options.Title, longestLine)
	return p
}

// text returns a node's lines, for the formats that have no finer typography.
func (n node) text() []string {
	separator := " · "
	if strings.HasPrefix(n.aside, "→") {
		separator = " "
	}
	return append([]string{joinPresent(separator, n.title, n.aside)}, n.lines...)
}

func (n *node) tell(name, value string) {
	if value != "" {
		n.details = append(n.details, detail{Name: name, Value: phrase.OneLine(value)})
	}
}

func (e edge) label() string {
	if e.operand == "" {
		return e.shape
	}
	return e.operand + ": " + e.shape
}

// members lists the nodes of each group.
func (p *picture) members() [][]int {
	members := make([][]int, len(p.groups))
	for i, n := range p.nodes {
		members[n.group] = append(members[n.group], i)
	}
	return members
}

func (g group) text() string { return strings.Join(append([]string{g.name}, g.lines...), " · ") }

// classes returns those that occur, in a fixed order.
func (p *picture) classes() []class {
	var classes []class
	for _, n := range p.nodes {
		classes = appendNew(classes, n.class)
	}
	slices.Sort(classes)
	return classes
}
