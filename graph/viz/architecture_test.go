package viz

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// expectArchitecture compares the boxes in the order of the forward pass, and the edges in any order.
func expectArchitecture(t *testing.T, nodes graph.Description, subtitle string, boxes, edges []string) {
	t.Helper()
	p := newPicture(tidied(nodes), Options{Level: Architecture})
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
		[]string{"x · 6, then × 2", "output · 3 binary | 6×3 + 3 = 21 parameters", "y · 3", "cost", "penalty → cost"},
		[]string{"x > output", "output > cost", "y > cost", "output > penalty"})
}

func TestArchitectureOfAVariationalAutoencoder(t *testing.T) {
	const draw, cost = "A + exp(0.5 B) × normal noise(A)", "mean(squared error(A, B)) + mean(C² + exp(D) − (D + 1))"
	expectArchitecture(t, variational(t), "101,652 parameters", []string{
		"x · 784",
		"encoder · 64, then GELU | 784×64 + 64 = 50,240 parameters",
		"mean · 2 | 64×2 + 2 = 130 parameters",
		"log_variance · 2 | 64×2 + 2 = 130 parameters",
		draw,
		"decoder · 64 rectify | 2×64 + 64 = 192 parameters",
		"output · 784 | 64×784 + 784 = 50,960 parameters",
		cost + " → cost",
	}, []string{
		"x > encoder", "encoder > mean", "encoder > log_variance", "mean > " + draw, "log_variance > " + draw, draw + " > decoder",
		"decoder > output", "output > " + cost, "x > " + cost, "mean > " + cost, "log_variance > " + cost,
	})
}

func TestEveryConvolutionShowsWithItsImages(t *testing.T) {
	for _, level := range []Level{Architecture, Ops} {
		texts := svgTexts(t, draw(t, convolutional(t), SVG, Options{Level: level, NoGradients: true}))
		expectTexts(t, texts, "conv1", "conv2", "conv3", "conv 3×3", "max pool 2×2", "100×28×28×1", "100×14×14×8", "100×7×7×16", "100×7×7×32")
	}
}

func TestLayersWithoutAScopeAreNamedByTheirWeights(t *testing.T) {
	nodes := describe(t, map[string]int{"x": 6}, func(g *graph.Graph) {
		first, second := graph.NewWeights("first.weights", 6, 6), graph.NewWeights("second.weights", 6, 6)
		h := g.Tanh(g.Add(g.Affine(g.Input("x"), g.Param(first), nil), g.Param(graph.NewBias("first.bias", 6))))
		g.Output("out", g.Affine(h, g.Param(second), nil))
	})
	p := newPicture(tidied(nodes), Options{Level: Architecture})
	if len(p.nodes) != 3 || p.nodes[1].title != "first" || p.nodes[2].title != "second" {
		t.Fatalf("the boxes are %+v", p.nodes)
	}
	expectTexts(t, p.nodes[1].text(), "6×6 + 6 = 42 parameters")
}

func TestAScopeThatIsEnteredAgainMakesNoCycle(t *testing.T) {
	nodes := graph.Description{
		{Kind: graph.KindInput, Name: "x"},
		{Kind: graph.KindOp, Name: "f", Group: "outer", Inputs: []int{0}},
		{Kind: graph.KindOp, Name: "g", Group: "inner", Inputs: []int{1}},
		{Kind: graph.KindOp, Name: "h", Group: "outer", Inputs: []int{1, 2}},
	}
	expectArchitecture(t, nodes, "0 parameters", []string{"x", "outer", "inner", "outer"}, []string{"x > outer", "outer > inner", "inner > outer", "outer > outer"})
}

func TestALayerHoldsItsNormAndShowsItsLastUnits(t *testing.T) {
	net := new(layers.Bank)
	nodes := describe(t, map[string]int{"x": 3}, func(g *graph.Graph) {
		defer g.Scope("trunk", "tanh")()
		g.Output("h", g.Tanh(net.LayerNorm(g, "trunk.norm", net.Affine(g, "trunk", g.Input("x"), 4))))
	})
	expectArchitecture(t, nodes, "24 parameters", []string{"x · 3", "trunk · 4 layer norm, tanh → h | 3×4 + 4 + 4 + 4 = 24 parameters"}, []string{"x > trunk"})
}

func TestEveryArchitectureFlowsDownAndShowsItsShapes(t *testing.T) {
	all := []graph.Description{variational(t), residual(t), convolutional(t), twoInputs(t, "tower", "tower")}
	for seed := range uint64(300) {
		all = append(all, randomDescription(seed, 10+int(seed)%25))
	}
	for i, nodes := range all {
		s := newScene(newPicture(tidied(nodes), Options{Level: Architecture}))
		for k, e := range s.edges {
			if e.flow != flowTie && (s.Nodes[e.from].Bottom() >= s.Nodes[e.to].Y || s.Routes[k].Label.W == 0) {
				t.Fatalf("graph %d: the edge %+v runs upwards, or has no shape", i, e)
			}
		}
	}
}

func TestBranchesStandSideBySide(t *testing.T) {
	for _, c := range []struct {
		nodes       graph.Description
		left, right string
	}{
		{variational(t), "mean", "log_variance"}, {twoInputs(t, "user", "item"), "user2", "item2"}, {twoInputs(t, "tower", "tower"), "tower1", "tower1"},
	} {
		for _, options := range []Options{{Level: Architecture}, {NoGradients: true}, {}} {
			s := newScene(newPicture(tidied(c.nodes), options))
			var tops []int
			note := func(name string, top int) {
				if name == c.left || name == c.right {
					tops = append(tops, top)
				}
			}
			for i, g := range s.groups {
				note(g.name, s.Frames[i].Y)
			}
			for i := 0; options.Level == Architecture && i < len(s.nodes); i++ {
				note(s.nodes[i].title, s.Nodes[i].Y)
			}
			if len(tops) != 2 || tops[0] != tops[1] {
				t.Errorf("with %+v, %s and %s begin at the heights %d", options, c.left, c.right, tops)
			}
		}
	}
}

func TestASubtractionReadsAsOne(t *testing.T) {
	stock := graph.Description{{Kind: graph.KindInput, Name: "x"}, {Kind: graph.KindStock, Name: "- false", Inputs: []int{0, 0}}}
	for _, nodes := range []graph.Description{residual(t), stock} {
		for _, level := range []Level{Architecture, Ops} {
			expectTexts(t, svgTexts(t, draw(t, nodes, SVG, Options{Level: level})), "A − ")
		}
	}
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
