package trainers

import (
	"cmp"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// judge reports how well an output predicts its target, and returns the cost.
func judge(g *graph.Graph, criterion layers.Criterion, out layers.Output, target *graph.Node) *graph.Node {
	switch out.Units.(type) {
	case layers.Categorical:
		return reportBoth(g, or(criterion, layers.CrossEntropy()), layers.ErrorRate(), out, target)
	case layers.Gaussian, layers.Linear:
		criterion = or(criterion, layers.SquaredError())
	}
	return judgeReconstruction(g, criterion, out, target)
}

func judgeReconstruction(g *graph.Graph, criterion layers.Criterion, out layers.Output, x *graph.Node) *graph.Node {
	return reportBoth(g, or(criterion, layers.CrossEntropy()), layers.SquaredError(), out, x)
}

func reportBoth(g *graph.Graph, criterion, monitor layers.Criterion, out layers.Output, target *graph.Node) *graph.Node {
	cost := criterion.Report(g, out, target)
	if monitor.Name != criterion.Name {
		monitor.Report(g, out, target)
	}
	return cost
}

func or(criterion, fallback layers.Criterion) layers.Criterion {
	if criterion.Cost == nil {
		return fallback
	}
	criterion.Name = cmp.Or(criterion.Name, "cost")
	return criterion
}
