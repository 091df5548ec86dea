// Package layout places the boxes and edges of a graph, so that no two boxes or
// labels overlap and no edge crosses either. It works in whole pixels, which
// gives the same result on every processor.
package layout

import "slices"

// Point is a position, with y growing downwards.
type Point struct{ X, Y int }

// Rect is a rectangle whose top left corner is (X, Y).
type Rect struct{ X, Y, W, H int }

// Right returns the x of the right side.
func (r Rect) Right() int { return r.X + r.W }

// Bottom returns the y of the lower side.
func (r Rect) Bottom() int { return r.Y + r.H }

// LabelHeight is the height of every label and tag.
const LabelHeight = 12

// Graph is what is to be laid out.
type Graph struct {
	Nodes []Node
	Edges []Edge
	// Frames go band by band from the top down, and in a band from left to right. None is empty.
	Frames []Frame
}

// Node is a box of at least W by H pixels.
type Node struct {
	W, H  int
	Frame int
	// Backward nodes stand on the right, and edges between them point upwards.
	Backward bool
}

// Edge joins two nodes, with room for a label beside its tail and a tag beside its head.
// It joins no two frames of one band.
type Edge struct {
	From, To int
	// A node's edges with the same Label start together, and share it.
	Label                string
	LabelWidth, TagWidth int
	// Aside says that the edge has no say in the layout, and no text. It
	// runs between its nodes' sides, or has no points where others are in the way.
	Aside bool
}

// Frame is a group of nodes. Bands lie below one another, and the frames of one side by
// side. Only the edges of its own nodes enter a frame with a title. One without is alone in its band.
type Frame struct{ Band, TitleW, TitleH int }

func (f Frame) titled() bool { return f.TitleW > 0 }

// bare reports whether the graph has no frame to show.
func (g Graph) bare() bool { return len(g.Frames) == 1 && !g.Frames[0].titled() }

func (g Graph) band(node int) int { return g.Frames[g.Nodes[node].Frame].Band }

// Layout has an entry for each node, edge and frame. Its corner is (0, 0).
type Layout struct {
	W, H   int
	Nodes  []Rect
	Routes []Route
	Frames []Rect // empty without a title, which goes top left
}

// Route is the path of an edge, from its tail to its head.
type Route struct {
	// Points are joined by curves that leave and arrive vertically or, where
	// Square is set, by horizontal and vertical lines.
	Points     []Point
	Square     bool
	Label, Tag Rect
}

// lanes gives each span of rows a number from 1, such that spans which meet
// differ, and a span inside another has the smaller one.
func lanes(spans [][2]int) []int {
	lane := make([]int, len(spans))
	for _, i := range sortedBy(len(spans), func(i int) int { return spans[i][1] - spans[i][0] }) {
		highest := 0
		for j, other := range spans {
			if other[0] <= spans[i][1] && spans[i][0] <= other[1] {
				highest = max(highest, lane[j])
			}
		}
		lane[i] = highest + 1
	}
	return lane
}

// sortedBy returns the numbers below n in the order of their keys.
func sortedBy(n int, key func(int) int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return key(a) - key(b) })
	return order
}
