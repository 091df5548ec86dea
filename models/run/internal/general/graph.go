package general

import (
	"regexp"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/catalog"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/spec"
)

// reserved matches the names of the head's parameters, and of outputs that mean something else.
var reserved = regexp.MustCompile(`^(output|decoder[0-9]+|prediction|reconstruction|squared_errors|score|log_variance|log_density|sample|drawn_input)$|[.\n]`)

// pass is one way through the network, in one graph.
type pass struct {
	*Network
	g *graph.Graph
	// drop lets dropout and penalties act, which they then do in training.
	drop   bool
	x      *graph.Node
	values map[*layer]*graph.Node
}

// over starts a pass from the inputs x.
func (n *Network) over(g *graph.Graph, x *graph.Node, drop bool) pass {
	return pass{n, g, drop, x, map[*layer]*graph.Node{}}
}

// up returns a layer's values.
func (p pass) up(l *layer) *graph.Node {
	switch {
	case p.values[l] != nil:
	case l.ids > 0:
		p.values[l] = p.ids(*l.span)
	case l.span != nil:
		p.values[l] = p.columns(*l.span)
	case l == p.input:
		p.values[l] = p.columns(p.amounts...)
	default:
		inputs := p.ups(l.inputs)
		var added *graph.Node
		if l.add != nil {
			added = p.up(l.add)
		}
		end := p.g.Scope(l.Name, l.note())
		a := p.norm(l, l.Name, l.up(p.g, inputs))
		if added != nil {
			a = p.g.Add(a, added)
		}
		h := l.respond(p.g, a)
		p.values[l] = p.dropout(l, h)
		end()
		if p.drop && l.Penalty > 0 {
			defer p.g.Scope("penalty", "")()
			p.g.Minimize(p.g.Scale(p.g.Mean(p.g.Mul(h, h)), l.Penalty))
		}
	}
	return p.values[l]
}

func (p pass) columns(spans ...span) *graph.Node {
	if spans[0] == (span{0, p.data.Width()}) {
		return p.x
	}
	var parts []*graph.Node
	for _, s := range spans {
		parts = append(parts, p.g.Columns(p.x, s.first, s.end))
	}
	return sideBySide(p.g, parts, 1)
}

// joined returns a layer's inputs side by side.
func (p pass) joined(l *layer) *graph.Node {
	return sideBySide(p.g, p.ups(l.inputs), joined(l.inputValues()).shape.places())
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
	return l.Dropout == nil && (l.Size > 0 || windows[l.Kind].Pools()) && !n.pooled(l) && (l != n.top() || !n.decodes())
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
			end := g.Scope(decoderName(p.layers[l.index+1]), l.note())
			h = respond(l)
			end()
		}
		end := g.Scope(decoderName(l), l.noteDown())
		if l.add != nil {
			send(l.add, h)
		}
		for i, part := range split(g, l.down(g, h), l.inputValues()) {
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
	if n.spec.Network.IsVariational() {
		names[models.Decoder] = "variational autoencoder"
	}
	m, err := models.Define(models.Network{Name: names[models.Head(n.spec.Network.Head)], Widths: widths, Graph: n.apply})
	if err != nil {
		return nil, err
	}
	var outputs []string
	for _, l := range n.layers {
		outputs = append(outputs, l.Name)
	}
	m.Metadata[task.LayersKey] = strings.Join(outputs, "\n")
	return m, nil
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
	if n.spec.Network.IsVariational() {
		markMissing(g)
		v, bits := n.variational(g, false), n.drawn(g, x)
		v.Outputs(g, x)
		v.Cost(g, bits, bits)
		return
	}
	if top := n.top(); top.Kind == catalog.Sum {
		g.Output(task.Code, p.joined(top))
	} else {
		g.Output(task.Code, p.up(top))
	}
	out := p.output()
	name, target, criteria := task.Reconstruction, x, []layers.Criterion{layers.CrossEntropy(), layers.SquaredError()}
	switch models.Head(n.spec.Network.Head) {
	case models.Classifier:
		name, target, criteria[1] = task.Prediction, g.Input(dataset.Target), layers.ErrorRate()
	case models.Regressor:
		name, target, criteria = task.Prediction, g.Input(dataset.Target), criteria[1:]
	}
	g.Output(name, out.Mean)
	markMissing(g)
	for _, criterion := range criteria {
		criterion.Report(g, out, target)
	}
}

func markMissing(g *graph.Graph) {
	if g.Has(dataset.Missing) {
		g.MarkMissing(g.Input(dataset.Input), g.Input(dataset.Missing))
	}
}
