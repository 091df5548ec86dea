package models

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/safetensors"
)

// The keys of a file's header that describe the network.
const architectureKey, graphKey = "architecture", "graph"

// fromGraph returns the model of a file's graph, which needs no definition.
func fromGraph(stored storedArchitecture, f safetensors.File) (*Model, error) {
	var params []*graph.Param
	for _, name := range slices.Sorted(maps.Keys(f.Tensors)) {
		t := f.Tensors[name]
		if len(t.Values) == 0 || len(t.Shape) < 1 || len(t.Shape) > 2 {
			return nil, fmt.Errorf("tensor %q has the shape %v; expected a matrix or a row", name, t.Shape)
		}
		cols := t.Shape[len(t.Shape)-1]
		params = append(params, &graph.Param{Name: name, Bias: len(t.Shape) == 1, Value: graph.Matrix{Rows: len(t.Values) / cols, Cols: cols, Data: t.Values}})
	}
	define, widths, err := graph.Unmarshal([]byte(f.Metadata[graphKey]), params)
	if err != nil {
		return nil, fmt.Errorf("the graph: %w", err)
	}
	m, err := over(Network{cmp.Or(stored.Network, string(stored.Head)), widths, define}, params)
	if err == nil {
		m.described = map[string]string{architectureKey: f.Metadata[architectureKey], graphKey: f.Metadata[graphKey]}
	}
	return m, err
}

// graphText returns the graph that the model's file holds.
func (m *Model) graphText() (string, error) {
	n := m.Network()
	text, err := graph.Marshal(n.Graph, n.Widths, m.Params())
	return string(text), err
}
