package general

import (
	"errors"
	"fmt"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models/internal/catalog"
	"github.com/strata/strata/models/spec"
)

// IDs lists the columns that a spec's embeddings read.
func IDs(s *spec.Spec) (columns []string) {
	for _, l := range s.Network.Layers {
		if l.Kind == catalog.Embedding {
			columns = append(columns, spec.Value(l.Columns)...)
		}
	}
	return columns
}

// CheckIDs refuses a column of ids that no embedding reads. The data may be nil.
func CheckIDs(s *spec.Spec, data *prep.Pipeline) error {
	if data == nil || data.Width() == 0 {
		return nil
	}
	for _, f := range data.Features() {
		if f.IDs > 0 && !slices.Contains(IDs(s), f.Name) {
			return s.Errorf("network.layers", "the column %q holds ids, which only an embedding can read; add {kind: embedding, columns: [%[1]q], size: 16}", f.Name)
		}
	}
	return nil
}

// embedding gives each column a table of its own.
func embedding(s site) (mapping, error) {
	const mostWeights = 1 << 31
	for i, in := range s.inputs {
		if float64(in.ids)*float64(s.Size) >= mostWeights {
			return mapping{}, fmt.Errorf("%d values for each of the %d ids of %q are too many; lower size", s.Size, in.ids, (*s.Columns)[i])
		}
	}
	return mapping{result: flat(len(s.inputs) * s.Size), partSize: s.Size, up: func(g *graph.Graph, ids []*graph.Node) *graph.Node {
		var parts []*graph.Node
		for i, column := range *s.Columns {
			name := s.Name + "." + column
			s.bank.Param(g, name+".weights", s.inputs[i].ids, s.Size, Init(s.Layer)) // the first use draws them
			parts = append(parts, s.bank.Embed(g, name, ids[i], s.inputs[i].ids, s.Size))
		}
		return sideBySide(g, parts, 1)
	}}, nil
}

// ids reads a column of them from the batch itself, since they are no amounts that could be corrupted.
// Input dropout makes them unseen.
func (p pass) ids(s span) *graph.Node {
	ids := p.g.Columns(p.g.Input(dataset.Input), s.first, s.end)
	if share := spec.Value(p.spec.Finetune.InputDropout); p.drop && p.g.Training() && share > 0 {
		return p.g.Where(p.g.Less(p.g.Uniform(ids), p.g.Constant(float32(share))), p.g.Constant(-1), ids)
	}
	return ids
}

// pairs is the interaction of a factorisation machine (Rendle 2010): Σ vᵢ ⊙ vⱼ over all i < j.
// The v are its inputs, and each column of an embedding is one.
func pairs(s site) (mapping, error) {
	size, count := s.inputs[0].part, 0
	for _, in := range s.inputs {
		if count += in.shape.size() / in.part; in.part != size {
			return mapping{}, fmt.Errorf("pairs need inputs of one size, but they have %d and %d values", size, in.part)
		}
	}
	if count < 2 {
		return mapping{}, errors.New("pairs need two inputs or more, or an embedding of several columns")
	}
	return mapping{result: flat(size), up: func(g *graph.Graph, inputs []*graph.Node) *graph.Node {
		all := sideBySide(g, inputs, 1)
		before, last := g.Columns(all, 0, size), g.Columns(all, size, 2*size)
		total := g.Mul(before, last)
		for i := 2; i < count; i++ {
			before, last = g.Add(before, last), g.Columns(all, i*size, (i+1)*size)
			total = g.Add(total, g.Mul(before, last))
		}
		return total
	}}, nil
}

func sum(s site) (mapping, error) {
	return mapping{result: flat(1), up: func(g *graph.Graph, inputs []*graph.Node) *graph.Node { return g.SumColumns(s.join(g, inputs)) }}, nil
}

// fixHead makes a sum at the top the prediction itself, but for a bias. With a free
// weight, the head would grow to undo the penalties of the layers below.
func (n *Network) fixHead() error {
	weights := map[string][]float32{"regressor": {1}, "classifier": {-1, 1}}[n.spec.Network.Head]
	if len(weights) != n.data.TargetWidth() {
		return n.errorf(n.top(), "kind", "a sum predicts one number or one of two classes, but the target has %d; use join", n.data.TargetWidth())
	}
	n.head.Weights.Value.Data, n.head.Weights.Frozen = weights, true
	return nil
}
