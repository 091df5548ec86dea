package layers

import (
	"errors"
	"fmt"

	"github.com/strata/strata/graph"
)

// mostWeights keeps a mistyped size from exhausting the memory: it is 8 GB.
const mostWeights = 1<<31 - 1

// Config describes a dense layer.
type Config struct {
	// Name starts the names of the layer's parameters, and must be unique in a graph.
	Name            string
	Inputs, Outputs int
	// Visible is the unit type of the inputs, and Hidden that of the outputs. Nil means [Binary].
	Visible, Hidden Units
	// Init draws the first weights. Nil means Normal(0.1).
	Init Init
	// Seed and Name together fix that draw.
	Seed uint64
}

// Dense is a fully connected layer between visible and hidden units.
type Dense struct {
	Name            string
	Visible, Hidden Units
	// Weights is inputs x outputs, but the other way round in a layer made by [Dense.Tied].
	Weights *graph.Param
	Bias    *graph.Param
	// VisibleBias serves the way down, in an RBM or a reconstruction.
	VisibleBias *graph.Param

	transposed bool
}

// New returns a layer with fresh weights.
func New(c Config) (*Dense, error) {
	if c.Name == "" {
		return nil, errors.New("a layer needs a name")
	}
	if c.Inputs < 1 || c.Outputs < 1 || c.Inputs > mostWeights/c.Outputs {
		return nil, fmt.Errorf("%s has %d inputs and %d outputs; expected at least 1 of each, and at most %d weights",
			c.Name, c.Inputs, c.Outputs, mostWeights)
	}
	l := &Dense{Name: c.Name, Visible: orBinary(c.Visible), Hidden: orBinary(c.Hidden)}
	if err := Refuse(l.Hidden, Place{Hidden: true, Size: c.Outputs}); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	if mixed, ok := l.Visible.(Mixed); ok {
		if err := mixed.Refuse(Place{Size: c.Inputs}); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	if parametric, ok := l.Visible.(Parametric); ok {
		l.Visible = parametric.Bind(c.Name, c.Inputs)
	}
	l.Weights = graph.NewWeights(c.Name+".weights", c.Inputs, c.Outputs)
	l.Bias = newBias(c.Name+".bias", l.Hidden, c.Outputs)
	l.VisibleBias = newBias(c.Name+".visible_bias", l.Visible, c.Inputs)
	if c.Init == nil {
		c.Init = Normal(0.1)
	}
	c.Init(l.Weights.Value, graph.Noise(c.Seed).Named(l.Weights.Name))
	return l, nil
}

func orBinary(u Units) Units {
	if u == nil {
		return Binary{}
	}
	return u
}

func newBias(name string, u Units, size int) *graph.Param {
	bias := graph.NewBias(name, size)
	if constrained, ok := u.(Constrained); ok {
		for j := range bias.Value.Data {
			bias.Value.Data[j] = constrained.InitialBias()
		}
	}
	return bias
}

// Inputs returns the number of visible units.
func (l *Dense) Inputs() int { return l.VisibleBias.Value.Cols }

// Outputs returns the number of hidden units.
func (l *Dense) Outputs() int { return l.Bias.Value.Cols }

// Params returns the layer's parameters, those of its visible units included.
func (l *Dense) Params() []*graph.Param {
	params := []*graph.Param{l.Weights, l.Bias, l.VisibleBias}
	if parametric, ok := l.Visible.(Parametric); ok {
		params = append(params, parametric.Params()...)
	}
	return params
}

// Freeze keeps graphs compiled from now on from training the layer, or lets them again.
func (l *Dense) Freeze(frozen bool) {
	for _, p := range l.Params() {
		p.Frozen = frozen
	}
}

// Scope groups the nodes built until end is called under the layer's name.
func (l *Dense) Scope(g *graph.Graph) (end func()) { return g.Scope(l.Name, l.Hidden.Name()) }

// Output returns the hidden units' response to x.
func (l *Dense) Output(g *graph.Graph, x *graph.Node) Output {
	defer l.Scope(g)()
	if _, cols := graph.Dims(x); cols != l.Inputs() {
		g.Fail(fmt.Errorf("the layer has %d inputs, but gets %d columns", l.Inputs(), cols))
	}
	state, gain := State(g, l.Visible, x)
	if gain != nil {
		state = g.ScaleRows(state, gain)
	}
	affine := g.Affine
	if l.transposed {
		affine = g.AffineTransposed
	}
	return Respond(g, l.Hidden, affine(state, g.Param(l.Weights), g.Param(l.Bias)))
}

// Mean returns the hidden units' mean given x.
func (l *Dense) Mean(g *graph.Graph, x *graph.Node) *graph.Node { return l.Output(g, x).Mean }

// Tied returns the layer that leads back down through the same parameters.
func (l *Dense) Tied(name string) *Dense {
	return &Dense{
		Name: name, Visible: l.Hidden, Hidden: l.Visible,
		Weights: l.Weights, Bias: l.VisibleBias, VisibleBias: l.Bias, transposed: !l.transposed,
	}
}

// IsTied reports whether the layer was made by [Dense.Tied], and so reads its weights transposed.
func (l *Dense) IsTied() bool { return l.transposed }

// Untied returns a layer that leads back down through parameters of its own,
// which start as copies.
func (l *Dense) Untied(name string) *Dense {
	down := &Dense{
		Name: name, Visible: l.Hidden, Hidden: l.Visible,
		Weights:     graph.NewWeights(name+".weights", l.Outputs(), l.Inputs()),
		Bias:        graph.NewBias(name+".bias", l.Inputs()),
		VisibleBias: graph.NewBias(name+".visible_bias", l.Outputs()),
	}
	down.Mirror(l)
	return down
}

// Mirror copies into l, which up.Untied returned, the present parameters of up.
func (l *Dense) Mirror(up *Dense) {
	copy(l.Bias.Value.Data, up.VisibleBias.Value.Data)
	copy(l.VisibleBias.Value.Data, up.Bias.Value.Data)
	from, to := up.Weights.Value, l.Weights.Value
	if up.transposed {
		copy(to.Data, from.Data)
		return
	}
	for i := range from.Rows {
		for j, w := range from.Row(i) {
			to.Data[j*to.Cols+i] = w
		}
	}
}
