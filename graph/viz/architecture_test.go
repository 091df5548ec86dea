package viz

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/graph"
)

// expectArchitecture compares the boxes from the top down, and the edges in any order.
func expectArchitecture(t *testing.T, nodes graph.Description, subtitle string, boxes, edges []string) {
	t.Helper()
	p := newPicture(markDirections(nodes), Options{Level: Architecture})
	var gotBoxes, gotEdges []string
	for _, n := range p.nodes {
		gotBoxes = append(gotBoxes, strings.Join(n.text(), " | "))
	}
	for _, e := range p.edges {
		link := map[flow]string{flowValue: " > ", flowTie: " = "}[e.flow]
		gotEdges = append(gotEdges, p.nodes[e.from].title+link+p.nodes[e.to].title)
	}
	slices.Sort(gotEdges)
	slices.Sort(edges)
	if p.subtitle != subtitle || !slices.Equal(gotBoxes, boxes) || !slices.Equal(gotEdges, edges) {
		t.Errorf("got\n%s\n%q\n%q\nexpected\n%s\n%q\n%q", p.subtitle, gotBoxes, gotEdges, subtitle, boxes, edges)
	}
}

func TestArchitectureOfATiedAutoencoder(t *testing.T) {
	expectArchitecture(t, autoencoder(t, true, 100, 20, 5), "2,245 parameters", []string{
		"x · 100",
		"layer1 · 20 binary | 100×20 + 20 = 2,020 parameters",
		"layer2 · 5 binary | 20×5 + 5 = 105 parameters",
		"decoder2 · 20 binary | tied to layer2.weights + 20 parameters",
		"decoder1 · 100 binary | tied to layer1.weights + 100 parameters",
		"cost",
	}, []string{
		"x > layer1", "layer1 > layer2", "layer2 > decoder2", "decoder2 > decoder1", "decoder1 > cost", "x > cost",
		"layer1 = decoder1", "layer2 = decoder2",
	})
}

func TestArchitectureOfAnRBM(t *testing.T) {
	expectArchitecture(t, secondRBM(t, "layer2"), "5,150 trained parameters · 78,500 frozen parameters", []string{
		"x · 784",
		"layer1 · 100 binary, frozen | 784×100 + 100 = 78,500 parameters",
		"layer2 · 50 binary | 100×50 + 50 + 100 = 5,150 parameters",
		"CD-1 → squared_error",
	}, []string{"x > layer1", "layer1 > layer2", "layer2 > CD-1", "layer1 > CD-1"})
}

func TestAPenaltyIsNoTieAndLooseOpsAreNoLayer(t *testing.T) {
	nodes := describe(t, map[string]int{"x": 6, "y": 3}, func(g *graph.Graph) {
		w := graph.NewWeights("output.weights", 6, 3)
		out := dense(g, "output", g.Scale(g.Input("x"), 2), w)
		g.Scope("cost", "")
		g.Minimize(g.Mean(g.SquaredError(out, g.Input("y"))))
		g.Scope("penalty", "")
		g.Minimize(g.Sum(g.Mul(g.Param(w), g.Param(w))))
	})
	expectArchitecture(t, nodes, "21 parameters",
		[]string{"x · 6", "output · 3 binary | 6×3 + 3 = 21 parameters", "cost", "y · 3", "penalty → cost"},
		[]string{"x > output", "output > cost", "y > cost", "output > penalty"})
}

func TestTheDeepAutoencoderFitsOneScreen(t *testing.T) {
	var size struct {
		Width  int `xml:"width,attr"`
		Height int `xml:"height,attr"`
	}
	svg := draw(t, autoencoder(t, true, 784, 1000, 500, 250, 30), SVG, Options{Title: "MNIST", Level: Architecture})
	if err := xml.Unmarshal([]byte(svg), &size); err != nil || size.Width == 0 || size.Width > 1366 || size.Height > 660 {
		t.Errorf("the picture measures %+v (%v)", size, err)
	}
}
