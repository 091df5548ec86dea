package baselines

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/tabular"
)

// nearestNeighbours gives the AUC of the mean distance to five training rows, where labels mark anomalies.
func nearestNeighbours(ctx context.Context, m *models.Model, t tables.Tables) ([]Figure, error) {
	const k, mostRows, mostJudged, mostRemembered = 5, 10_000, 100_000, 1 << 21
	split, all := t.Fairest()
	judged, fitted := tables.Sample(all, mostJudged), tables.Sample(t.Train, min(mostRows, mostRemembered/m.Preprocessing.Width()))
	labels := task.AnomalyLabels(m, judged)
	if !slices.Contains(labels, 0) || !slices.Contains(labels, 1) || fitted.Len() < k {
		return nil, nil
	}
	rows, err := tabular.Model{Model: m}.Inputs(fitted)
	if err != nil {
		return nil, err
	}
	memory := &graph.Param{Name: "memory", Value: dataset.Dense(rows)}
	peer, err := models.Define(models.Network{Name: "neighbours", Widths: map[string]int{dataset.Input: memory.Value.Cols}, Graph: func(g *graph.Graph) {
		x, rows := g.Input(dataset.Input), g.Param(memory)
		closeness, _ := g.TopK(g.AffineTransposed(g.Scale(x, 2), rows, g.Reshape(g.Scale(g.SumColumns(g.Mul(rows, rows)), -1), 1, fitted.Len())), k)
		g.Output(task.Score, g.SumColumns(g.Sqrt(g.Clip(g.Sub(g.SumColumns(g.Mul(x, x)), closeness), 0, math.Inf(1)))))
	}})
	if err != nil {
		return nil, err
	}
	peer.Preprocessing, peer.Metadata = m.Preprocessing, m.Metadata
	metrics, err := tabular.Model{Model: peer}.Evaluate(ctx, judged)
	if err != nil {
		return nil, err
	}
	name := "5 nearest neighbours"
	if fitted.Len() < t.Count(t.Train) {
		name += fmt.Sprintf(", on %d rows", fitted.Len())
	}
	if judged.Len() < t.Count(all) {
		name += fmt.Sprintf(", judged on %d", judged.Len())
	}
	return []Figure{{name, split, "auc", metrics.Overall["auc"]}}, nil
}
