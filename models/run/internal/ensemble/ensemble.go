// Package ensemble builds the predictor of a spec with network.folds, as one graph.
//
// Each kind of member has one copy for each fold, and that copy never trains on the
// fold's rows. So every row has predictions from members that have not seen it. These
// tell each kind when to stop, how the kinds are mixed, and how large the errors are.
package ensemble

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/costs"
	"github.com/strata/strata/models/spec"
)

// Fold is the field that is 1 in the column of a row's fold.
const Fold = "fold"

// sharesName is the parameter that says how much each fold's members count in a prediction.
const sharesName = "mix.folds"

// A model's metadata holds the spec of its network, and the number of rows that settled its mix.
const networkKey, mixRowsKey = "ensemble", "ensemble_rows"

// Ensemble holds the parameters.
type Ensemble struct {
	spec             *spec.Spec
	data             *prep.Pipeline
	folds, outputs   int
	rows, unlabelled int
	cost             costs.Residual
	params           map[string]*graph.Param
	rates            map[string]float64
	networks         []network
	// warm says that it goes on from an ensemble for the same targets.
	warm bool
	// mixRows is the number of rows that settle the mix, which may be those of that ensemble.
	mixRows int
}

// Rows tells of the training rows. The zero value serves to draw the graphs of a trained ensemble.
type Rows struct {
	// Sample holds the inputs of some rows, and Targets those of all that have one.
	Sample, Targets dataset.Rows
	Unlabelled      int
}

// New draws the first weights of a resolved spec. It measures the inputs, unless start is
// an ensemble, whose measurements it then takes.
func New(s *spec.Spec, data *prep.Pipeline, rows Rows, start *models.Model) (*Ensemble, error) {
	e := &Ensemble{
		spec: s, data: data, folds: s.Network.Folds, outputs: data.TargetWidth(), cost: costs.Of(s.Finetune),
		params: map[string]*graph.Param{}, rates: map[string]float64{},
	}
	if err := e.addNetworks(); err != nil {
		return nil, err
	}
	if e.unlabelled = rows.Unlabelled; rows.Targets != nil {
		e.rows, _ = rows.Targets.Dims()
	}
	e.warm = s.Network.From != "" && Is(start) && task.SameTargets(start.Preprocessing, data)
	if e.mixRows = e.rows; e.warm { // a few new rows would undo a mix that many have settled
		if before, _ := strconv.Atoi(start.Metadata[mixRowsKey]); before > 2*e.rows && e.rows > 0 {
			e.mixRows = before
		}
	}
	if e.measureTargets(rows.Targets, start); start == nil {
		return e, e.measure(dataset.Dense(rows.Sample))
	} else if !Is(start) {
		return nil, s.Errorf("network.from", "%s is no ensemble, so an ensemble cannot start from it; remove network.folds", s.Network.From)
	}
	for _, p := range start.Params() {
		if strings.HasPrefix(p.Name, inputsScope+".") {
			e.fix(p.Name, p.Value)
		}
	}
	return e, nil
}

// Is reports whether a model, which may be nil, is an ensemble.
func Is(m *models.Model) bool { return m != nil && m.Metadata[networkKey] != "" }

// NetworkOf returns the network block of the spec that made an ensemble.
func NetworkOf(m *models.Model) (spec.Network, error) {
	s, err := spec.Parse("the model's network", []byte(m.Metadata[networkKey]))
	if err != nil {
		return spec.Network{}, err
	}
	return s.Network, nil
}

// Inherits reports whether a parameter is taken from an ensemble to start from, with the same targets or with others.
func Inherits(name string, sameTargets bool) bool {
	return !strings.HasPrefix(name, rangeScope) && sameTargets || !slices.ContainsFunc([]string{".output.", linearScope + ".", mixScope + ".", task.Spread + "."}, func(part string) bool { return strings.Contains(name, part) })
}

// Without returns a copy of an ensemble in which only the members that never trained on a fold predict.
func Without(m *models.Model, fold int) (*models.Model, error) {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		return nil, err
	}
	part, err := models.Read(&file)
	if err != nil {
		return nil, err
	}
	for _, p := range part.Params() {
		if p.Name == sharesName && fold < len(p.Value.Data) {
			clear(p.Value.Data)
			p.Value.Data[fold] = 1
		}
	}
	return part, nil
}

func (e *Ensemble) classifies() bool { return e.data.TargetKind() == prep.Classes }

// Model returns the model whose graph applies the ensemble.
func (e *Ensemble) Model() (*models.Model, error) {
	widths := map[string]int{dataset.Input: e.data.Width(), dataset.Target: e.outputs}
	m, err := models.Define(models.Network{Name: e.spec.Network.Head, Widths: widths, Graph: e.apply})
	if err != nil {
		return nil, err
	}
	n := spec.Network{Visible: e.spec.Network.Visible, Folds: e.folds, Members: e.spec.Network.Members}
	var names []string
	for i, l := range e.spec.Network.Layers {
		n.Layers, names = append(n.Layers, spec.Layer{Size: l.Size, Units: l.Units}), append(names, e.spec.Network.NameOf(i))
	}
	m.Metadata[task.LayersKey] = strings.Join(names, "\n")
	text, err := (&spec.Spec{Network: n}).Marshal(nil)
	m.Metadata[networkKey], m.Metadata[mixRowsKey] = string(text), strconv.Itoa(e.mixRows)
	return m, err
}

// apply takes its codes from the first member.
func (e *Ensemble) apply(g *graph.Graph) {
	e.fix(sharesName, filled(1, e.folds, 1/float32(e.folds)))
	in, shares := e.inputs(g, g.Input(dataset.Input)), g.Param(e.params[sharesName])
	answers, hidden := e.answers(g, in, shares)
	for i, h := range hidden {
		end := g.Scope(e.networks[0].name, "")
		h = g.Columns(h, 0, e.spec.Network.Layers[i].Size)
		end()
		if g.Output(e.spec.Network.NameOf(i), h); i == len(hidden)-1 {
			g.Output(task.Code, h)
		}
	}
	out := e.mixed(g, answers)
	if g.Output(task.Prediction, out.Mean); !e.classifies() {
		logs := e.logSpreads(g, g.Concat(in.clipped, out.Mean))
		defer g.Scope(task.Spread, "")()
		g.Output(task.Spread, g.Exp(weighted(g, logs, shares)))
	}
	e.report(g, out)
}

// report adds the metrics that a single network has, and returns the cost.
func (e *Ensemble) report(g *graph.Graph, out layers.Output) *graph.Node {
	criterion, metric := e.cost.Criterion(), layers.SquaredError()
	if e.classifies() {
		criterion, metric = layers.CrossEntropy(), layers.ErrorRate()
	}
	cost := criterion.Report(g, out, g.Input(dataset.Target))
	if metric.Name != criterion.Name {
		metric.Report(g, out, g.Input(dataset.Target))
	}
	return cost
}

func (e *Ensemble) respond(g *graph.Graph, a *graph.Node) layers.Output {
	if e.classifies() {
		return layers.Respond(g, layers.Categorical{}, a)
	}
	return layers.Respond(g, layers.Linear{}, a)
}

// fix adds a parameter that is not trained, unless there is one of that name.
func (e *Ensemble) fix(name string, value graph.Matrix) {
	if e.params[name] == nil {
		e.params[name] = &graph.Param{Name: name, Value: value, Frozen: true}
	}
}

// param returns a trained parameter, whose rate is multiplied by so much. Draw gives its first
// values, or is nil for zeros.
func (e *Ensemble) param(g *graph.Graph, name string, rows, cols int, rate float64, draw layers.Init) *graph.Node {
	if e.params[name] == nil {
		p := graph.NewWeights(name, rows, cols)
		if draw != nil {
			draw(p.Value, graph.Noise(spec.Value(e.spec.Seed)).Named(name))
		}
		for i, l := range e.spec.Network.Layers {
			p.Frozen = p.Frozen || l.Frozen && strings.Contains(name, fmt.Sprint(".layer", i+1, ".")) && !strings.HasPrefix(name, task.Spread)
		}
		e.params[name], e.rates[name] = p, rate
	}
	return g.Param(e.params[name])
}

// undecayed is [Ensemble.param] for one that weight decay spares.
func (e *Ensemble) undecayed(g *graph.Graph, name string, rows, cols int, rate float64) *graph.Node {
	n := e.param(g, name, rows, cols, rate, nil)
	if p := e.params[name]; !p.Bias { // graphs that apply the model may be built at once, and must not write
		p.Bias = true
	}
	return n
}

// paramsOf returns the parameters of a scope.
func (e *Ensemble) paramsOf(scope string) (params []*graph.Param) {
	for _, name := range slices.Sorted(maps.Keys(e.params)) {
		if strings.HasPrefix(name, scope+".") {
			params = append(params, e.params[name])
		}
	}
	return params
}

func filled(rows, cols int, value float32) graph.Matrix {
	return graph.Matrix{Rows: rows, Cols: cols, Data: slices.Repeat([]float32{value}, rows*cols)}
}
