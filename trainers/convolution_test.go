package trainers_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/rbmgraph"
	"github.com/strata/strata/trainers"
)

var sliding = graph.Window{Over: graph.Image{Height: 3, Width: 3, Channels: 2}, Kernel: 2, Stride: 2, Padding: 1}

// twins returns a convolutional layer, and the fully connected one that computes the same. For each
// of that one's parameters, shares says which element of the convolution's it is, or −1 for none.
func twins(visible layers.Units) (conv, dense *layers.Dense, shares [3][]int) {
	const filters, channels = 3, 2
	conv = must(layers.New(layers.Config{Name: "l", Kind: layers.Conv, Window: sliding, Outputs: filters, Visible: visible}))
	dense = must(layers.New(layers.Config{Name: "l", Inputs: 9 * channels, Outputs: 4 * filters, Visible: visible}))
	for i := range dense.Inputs() {
		for j := range dense.Outputs() {
			pixel, place, share := i/channels, j/filters, -1
			if y, x := pixel/3+1-2*(place/2), pixel%3+1-2*(place%2); min(y, x) >= 0 && max(y, x) < 2 {
				share = ((2*y+x)*channels+i%channels)*filters + j%filters
			}
			shares[0] = append(shares[0], share)
		}
	}
	shares[1], shares[2] = slices.Repeat([]int{0, 1, 2}, 4), slices.Repeat([]int{0, 1}, 9)
	for k, p := range conv.Params() {
		graph.Noise(k).Normal(p.Value.Data)
		for at, share := range shares[k] {
			if dense.Params()[k].Value.Data[at] = 0; share >= 0 {
				dense.Params()[k].Value.Data[at] = p.Value.Data[share]
			}
		}
	}
	return conv, dense, shares
}

// The direction for a shared weight is the sum of its copies', over the number of places.
func TestEveryMethodTrainsAConvolutionAsItsDenseTwin(t *testing.T) {
	rows := labelled(1, 6, 18, 3)
	batch := dataset.Batch{dataset.Input: dataset.Dense(rows[dataset.Input]), dataset.Target: dataset.Dense(rows[dataset.Target])}
	directions := func(m trainers.Method, l *layers.Dense) map[string][]float32 {
		found := map[string][]float32{}
		for _, p := range l.Params() {
			found[p.Name] = make([]float32, len(p.Value.Data))
		}
		program := must(graph.Compile(func(g *graph.Graph) { m.Train(g, l, g.Input(dataset.Input)) }, rows.Widths()))
		must(program.Run(batch, graph.Step{Noise: 1, Update: func(p *graph.Param, offset int, d []float32) {
			if found[p.Name] != nil {
				copy(found[p.Name][offset:], d)
			}
		}}))
		return found
	}
	for _, m := range []trainers.Method{
		trainers.RBM{}, trainers.RBM{CD: rbmgraph.CD{Steps: 2, SampleVisible: true, Sparsity: 0.1}}, trainers.RBM{CD: rbmgraph.CD{Exact: true}},
		trainers.RBM{CD: rbmgraph.CD{Chains: 5, Temperatures: 2, SampleVisible: true}}, trainers.PartiallySupervised{},
		trainers.Autoassociator{Corruption: 0.2},
	} {
		conv, dense, shares := twins(layers.Binary{})
		got, copies := directions(m, conv), directions(m, dense)
		for k, p := range conv.Params() {
			want := make([]float32, len(p.Value.Data))
			for at, share := range shares[k] {
				if share >= 0 {
					want[share] += copies[p.Name][at] / 4
				}
			}
			if slices.Max(want) == slices.Min(want) || !slices.EqualFunc(got[p.Name], want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
				t.Errorf("%+v moves %s by %v, want %v", m, p.Name, got[p.Name], want)
			}
		}
	}
}

func TestAConvolutionIsMeasuredAsItsDenseTwin(t *testing.T) {
	rows := labelled(1, 6, 18, 3)
	for _, visible := range []layers.Units{layers.Binary{}, layers.Gaussian{}} {
		conv, dense, _ := twins(visible)
		var figures [2]map[string]float64
		for i, l := range []*layers.Dense{conv, dense} {
			figures[i] = must(trainers.Evaluate(t.Context(), must(graph.Compile(func(g *graph.Graph) {
				trainers.Autoassociator{Contraction: 1}.Train(g, l, g.Input(dataset.Input))
				g.Report("free energy", g.Mean(rbmgraph.FreeEnergy(g, l, g.Input(dataset.Input))))
			}, rows.Widths())), rows))
			figures[i]["log Z"] = must(rbmgraph.ExactLogPartition(t.Context(), l))
			figures[i]["annealed"] = must(rbmgraph.AIS{Chains: 4, Temperatures: 20}.LogPartition(t.Context(), l)).Value
		}
		for name, want := range figures[1] {
			if got := figures[0][name]; !(math.Abs(got-want) < 1e-4*math.Abs(want)) {
				t.Errorf("%s units: %s is %g, want %g", visible.Name(), name, got, want)
			}
		}
	}
}

func TestMistakesWithWindowsAreRefused(t *testing.T) {
	for want, c := range map[string]layers.Config{
		"has no window":         {Window: sliding, Inputs: 18, Outputs: 2},
		"is not one of":         {Kind: "convolution", Window: sliding, Outputs: 2},
		"there are 17 inputs":   {Kind: layers.Conv, Window: sliding, Inputs: 17, Outputs: 2},
		"takes no size":         {Kind: layers.MaxPool, Window: sliding, Outputs: 2},
		"softmax units are not": {Kind: layers.Conv, Window: sliding, Outputs: 2, Visible: layers.Softmax{}},
		"at least 1 of each":    {Kind: layers.Conv, Window: sliding},
	} {
		c.Name = "l"
		_, err := layers.New(c)
		wantError(t, err, want)
	}
	conv, _, _ := twins(nil)
	wantError(t, rbmgraph.CD{Centre: true}.Check(conv), "centring")
	wantError(t, rbmgraph.Check(conv.Untied("down")), "transposed convolution")
	above := must(layers.New(layers.Config{Name: "above", Inputs: conv.Outputs(), Outputs: 2}))
	_, err := trainers.Pretraining{Lessons: lessons(trainers.RBM{}, sgd(0.1, 2, 1)), ShareBiases: true}.Stages(layers.Stack{conv, above})
	wantError(t, err, fmt.Sprintf("above has %d visible biases", conv.Outputs()))
}
