package models

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/strata/strata/graph"
)

// Network is an architecture that only Go can describe: any graph over
// parameters that the program holds.
type Network struct {
	// Name identifies the network in a model file.
	Name string
	// Widths gives the number of columns of each field that the graph reads.
	Widths map[string]int
	// Graph names its results with [graph.Graph.Output]. With costs and metrics,
	// it also serves as the graph of a [trainers.Stage].
	Graph graph.Definition
}

// Define returns a model of a network's parameters, as they are. [Model.Apply]
// gives its outputs. To load it again, pass the function that made the network to a [Loader].
func Define(n Network) (*Model, error) {
	if n.Name == "" || n.Graph == nil {
		return nil, errors.New("a network needs a name and a graph")
	}
	n.Widths = maps.Clone(n.Widths)
	program, err := graph.Compile(n.Graph, n.Widths)
	if err != nil {
		return nil, fmt.Errorf("network %q: %w", n.Name, err)
	}
	return &Model{network: &n, custom: program.Params(), outputs: program.Outputs(), Metadata: map[string]string{}}, nil
}

// Network returns the graph that applies the model. Unless the model came from
// [Define], its outputs are "code", the name of each hidden layer, and
// "prediction" or both "reconstruction" and "squared_errors".
func (m *Model) Network() Network {
	if m.network != nil {
		return *m.network
	}
	return Network{Name: string(m.head), Widths: m.widths(), Graph: m.infer}
}

// Outputs returns the names that [Model.Apply] takes.
func (m *Model) Outputs() []string {
	if m.network != nil {
		return slices.Clone(m.outputs)
	}
	program, err := graph.Compile(m.infer, m.widths())
	if err != nil {
		return nil
	}
	return program.Outputs()
}
