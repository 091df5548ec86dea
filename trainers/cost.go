package trainers

import (
	"cmp"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
)

// reportCost reports how well an output gives a field of the batch, and returns the cost.
// Where the criterion is zero, and for the metric beside it, the output's unit type chooses.
func reportCost(g *graph.Graph, criterion layers.Criterion, out layers.Output, field string) *graph.Node {
	usual, metric := layers.Criteria(out.Units)
	if field == dataset.Input {
		markMissing(g)
		usual, metric = layers.CrossEntropy(), layers.SquaredError()
	}
	if criterion.Cost == nil {
		criterion = usual
	}
	criterion.Name = cmp.Or(criterion.Name, "cost")
	cost := criterion.Report(g, out, g.Input(field))
	if metric.Name != criterion.Name {
		metric.Report(g, out, g.Input(field))
	}
	return cost
}

// markMissing keeps the input's missing entries out of the costs, where the data says which they are.
func markMissing(g *graph.Graph) {
	if g.Has(dataset.Missing) {
		g.MarkMissing(g.Input(dataset.Input), g.Input(dataset.Missing))
	}
}

func reconstructionError() layers.Criterion {
	return layers.Criterion{Name: "reconstruction_error", Cost: layers.SquaredError().Cost}
}
