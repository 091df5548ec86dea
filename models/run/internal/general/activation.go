package general

import "github.com/strata/strata/graph"

// Activation returns the mean of the units that a spec names.
func Activation(name string) (func(*graph.Graph, *graph.Node) *graph.Node, error) {
	_, mean, err := activation(name)
	return mean, err
}
