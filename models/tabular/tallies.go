package tabular

import (
	"context"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
)

type classTally struct {
	rows, known, wrong int
	crossEntropy       float64
	actual, found      []int
	ranks              []ranking // for each class
}

func (c *classTally) add(_ context.Context, m Model, t *dataset.Table) error {
	probabilities, targets, unseen, err := m.predictLabelled(t)
	if err != nil {
		return err
	}
	if classes := m.Model.Preprocessing.TargetWidth(); c.actual == nil {
		c.actual, c.found, c.ranks = make([]int, classes), make([]int, classes), make([]ranking, classes)
	}
	c.rows, c.known, c.wrong = c.rows+probabilities.Rows+unseen, c.known+probabilities.Rows, c.wrong+unseen
	most := mostRanked/max(len(c.ranks), 1) + 1
	for i := range probabilities.Rows {
		row, class := probabilities.Row(i), kernel.Largest(targets.Row(i))
		c.actual[class]++
		if kernel.Largest(row) == class {
			c.found[class]++
		} else {
			c.wrong++
		}
		c.crossEntropy -= math.Log(max(float64(row[class]), math.SmallestNonzeroFloat32))
		for j := range c.ranks {
			c.ranks[j].add(row[j], j == class, most)
		}
	}
	return nil
}

func (c *classTally) metrics(m Model) Metrics {
	overall, recall := map[string]float64{"error_rate": float64(c.wrong) / float64(c.rows)}, map[string]float64{}
	if c.known > 0 {
		overall["cross_entropy"] = c.crossEntropy / float64(c.known)
	}
	for class, count := range c.actual {
		if count > 0 {
			recall[m.Model.Preprocessing.Classes()[class]] = float64(c.found[class]) / float64(count)
		}
	}
	var total, classes float64
	for _, rows := range c.ranks {
		if area, ok := rows.area(); ok {
			total, classes = total+area, classes+1
			overall["auc"] = total / classes
		}
	}
	return Metrics{c.rows, overall, map[string]map[string]float64{"recall": recall}}
}

// regressionTally works in scaled units, in which the targets lie near zero.
type regressionTally struct {
	rows                  int
	errors, sums, squares []float64
}

func (r *regressionTally) add(_ context.Context, m Model, t *dataset.Table) error {
	outputs, targets, _, err := m.predictLabelled(t)
	if err != nil {
		return err
	}
	if n := m.Model.Preprocessing.TargetWidth(); r.sums == nil {
		r.errors, r.sums, r.squares = make([]float64, n), make([]float64, n), make([]float64, n)
	}
	r.rows += outputs.Rows
	for k, output := range outputs.Data {
		j, y := k%outputs.Cols, float64(targets.Data[k])
		r.errors[j] += (float64(output) - y) * (float64(output) - y)
		r.sums[j], r.squares[j] = r.sums[j]+y, r.squares[j]+y*y
	}
	return nil
}

func (r *regressionTally) metrics(m Model) Metrics {
	metrics := Metrics{Rows: r.rows, Overall: map[string]float64{}}
	mse, r2, rows := map[string]float64{}, map[string]float64{}, float64(r.rows)
	for j := range r.sums {
		name, scale := m.Model.Preprocessing.TargetNames()[j], m.Model.Preprocessing.TargetSteps()[j].Scale
		mse[name] = r.errors[j] / rows * scale * scale
		metrics.Overall["mse"] += mse[name] / float64(len(r.sums))
		if spread := r.squares[j] - r.sums[j]*r.sums[j]/rows; spread > 1e-12*r.squares[j] {
			r2[name] = 1 - r.errors[j]/spread
			metrics.Overall["r2"] += r2[name] / float64(len(r.sums))
		}
	}
	if len(r2) < len(mse) { // a constant target has none
		delete(metrics.Overall, "r2")
	}
	if len(mse) > 1 {
		metrics.Detail = map[string]map[string]float64{"mse_by_target": mse, "r2_by_target": r2}
	}
	return metrics
}

type reconstructionTally struct {
	rows       int
	sums       map[string]float64
	ranks      ranking
	unlabelled bool
}

func (r *reconstructionTally) add(ctx context.Context, m Model, t *dataset.Table) error {
	set, err := m.reconstructionSet(t)
	if err != nil {
		return err
	}
	means, err := m.Model.Evaluate(ctx, set)
	if err != nil {
		return err
	}
	if r.sums == nil {
		r.sums = map[string]float64{}
	}
	r.rows += t.Len()
	for name, mean := range means {
		r.sums[name] += mean * float64(t.Len())
	}
	labels := m.anomalyLabels(t)
	if r.unlabelled = r.unlabelled || labels == nil; r.unlabelled {
		r.ranks = ranking{}
		return nil
	}
	squares, err := m.squaredErrors(set)
	for i, score := range rowSums(squares) {
		r.ranks.add(float32(score), labels[i] == 1, mostRanked)
	}
	return err
}

// anomalyLabels returns the column that was kept out of the inputs, or that the
// table marks as its label, if that holds only 0 and 1.
func (m Model) anomalyLabels(t *dataset.Table) []float64 {
	name := t.Target
	if p := m.Model.Preprocessing; p != nil && len(p.TargetNames()) == 1 {
		name = p.TargetNames()[0]
	}
	column, err := t.Column(name)
	if name == "" || err != nil || slices.ContainsFunc(column.Numbers, func(x float64) bool { return x != 0 && x != 1 }) {
		return nil
	}
	return column.Numbers
}

func (r *reconstructionTally) metrics(Model) Metrics {
	overall := map[string]float64{}
	for name, sum := range r.sums {
		overall[name] = sum / float64(r.rows)
	}
	if area, ok := r.ranks.area(); ok {
		overall["auc"] = area
	}
	return Metrics{Rows: r.rows, Overall: overall}
}
