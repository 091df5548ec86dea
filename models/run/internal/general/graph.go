package general

import (
	"regexp"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/spec"
)

// reserved matches the names of the head's parameters, and of outputs that mean something else.
var reserved = regexp.MustCompile(`^(output|decoder[0-9]+|prediction|reconstruction|squared_errors|score)$|\.`)

// pass is one way through the network, in one graph.
type pass struct {
	*Network
	g *graph.Graph
	// drop lets dropout act, which it then does in training.
	drop   bool
	values map[*layer]*graph.Node
}

// over starts a pass from the inputs x.
func (n *Network) over(g *graph.Graph, x *graph.Node, drop bool) pass {
	return pass{n, g, drop, map[*layer]*graph.Node{n.input: x}}
}

// up returns a layer's values.
func (p pass) up(l *layer) *graph.Node {
	if l.span != nil {
		return p.g.Columns(p.values[p.input], l.span.first, l.span.end)
	}
	if p.values[l] == nil {
		inputs := p.ups(l.inputs)
		var added *graph.Node
		if l.add != nil {
			added = p.up(l.add)
		}
		end := p.g.Scope(l.Name, l.Units)
		a := p.norm(l, l.Name, l.mapping.up(p.g, inputs))
		if added != nil {
			a = p.g.Add(a, added)
		}
		p.values[l] = p.dropout(l, l.respond(p.g, a))
		end()
	}
	return p.values[l]
}

func (p pass) ups(of []*layer) (values []*graph.Node) {
	for _, l := range of {
		values = append(values, p.up(l))
	}
	return values
}

// norm treats an image's places as rows, so that it has a gain and a bias for each channel.
func (p pass) norm(l *layer, name string, a *graph.Node) *graph.Node {
	norm := map[string]func(*graph.Graph, string, *graph.Node) *graph.Node{"layer": p.bank.LayerNorm, "batch": p.bank.BatchNorm}[l.Norm]
	if norm == nil {
		return a
	}
	return byPlace(p.g, a, l.shape.places(), func(a *graph.Node) *graph.Node { return norm(p.g, name+".norm", a) })
}

// dropoutOf gives finetune.dropout to the layers with weights, but for an autoencoder's code.
func (n *Network) dropoutOf(l *layer) float64 {
	if l.Dropout != nil || !n.sharesDropout(l) {
		return spec.Value(l.Dropout)
	}
	return spec.Value(n.spec.Finetune.Dropout)
}

func (n *Network) sharesDropout(l *layer) bool {
	return l.Dropout == nil && l.Size > 0 && (l != n.top() || !n.decodes())
}

func (p pass) dropout(l *layer, x *graph.Node) *graph.Node {
	if !p.drop {
		return x
	}
	return p.g.Dropout(x, p.dropoutOf(l))
}

// down decodes the top layer's values. A layer's total input is the sum of what comes down from those that read it.
func (p pass) down(code *graph.Node) layers.Output {
	g, totals := p.g, map[*layer]*graph.Node{}
	send := func(to *layer, a *graph.Node) {
		if totals[to] != nil {
			a = g.Add(totals[to], a)
		}
		totals[to] = a
	}
	// A layer's units stand in the scope of the last one that sends to it, as they do in a stack.
	respond := func(l *layer) *graph.Node { return p.dropout(l, l.respond(g, p.norm(l, decoderName(l), totals[l]))) }
	for _, l := range slices.Backward(p.layers) {
		h := code
		if l != p.top() {
			end := g.Scope(decoderName(p.layers[l.index+1]), l.Units)
			h = respond(l)
			end()
		}
		end := g.Scope(decoderName(l), "")
		if l.add != nil {
			send(l.add, h)
		}
		for i, part := range split(g, l.mapping.down(g, h), l.inputValues()) {
			send(l.inputs[i], part)
		}
		end()
	}
	defer g.Scope(decoderName(p.layers[0]), p.input.units.Name())()
	return layers.Respond(g, p.input.units, totals[p.input])
}

// output returns the head's response.
func (p pass) output() layers.Output {
	if p.decodes() {
		return p.down(p.up(p.top()))
	}
	return p.head.Output(p.g, p.up(p.top()))
}

// Model returns the model whose graph applies the network, with a stack's outputs and metrics.
func (n *Network) Model() (*models.Model, error) {
	widths := map[string]int{dataset.Input: n.data.Width()}
	if n.data.TargetWidth() > 0 {
		widths[dataset.Target] = n.data.TargetWidth()
	}
	names := map[models.Head]string{models.Decoder: "autoencoder", models.Classifier: "classifier", models.Regressor: "regressor", models.NoHead: "autoencoder"}
	return models.Define(models.Network{Name: names[models.Head(n.spec.Network.Head)], Widths: widths, Graph: n.apply})
}

func (n *Network) apply(g *graph.Graph) {
	x := g.Input(dataset.Input)
	layers.State(g, n.input.units, x) // checks the data
	p := n.over(g, x, false)
	for _, l := range n.layers {
		if l.Name != task.Code {
			g.Output(l.Name, p.up(l))
		}
	}
	g.Output(task.Code, p.up(n.top()))
	out := p.output()
	name, target, criteria := task.Reconstruction, x, []layers.Criterion{layers.CrossEntropy(), layers.SquaredError()}
	switch models.Head(n.spec.Network.Head) {
	case models.Classifier:
		name, target, criteria[1] = task.Prediction, g.Input(dataset.Target), layers.ErrorRate()
	case models.Regressor:
		name, target, criteria = task.Prediction, g.Input(dataset.Target), criteria[1:]
	}
	if g.Output(name, out.Mean); g.Has(dataset.Missing) {
		g.MarkMissing(x, g.Input(dataset.Missing))
	}
	for _, criterion := range criteria {
		criterion.Report(g, out, target)
	}
}
