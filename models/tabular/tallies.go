package tabular

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/models/internal/task"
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

// squaredErrorTally judges the output "reconstruction".
type squaredErrorTally struct {
	rows int
	sum  float64
}

func (s *squaredErrorTally) add(_ context.Context, m Model, t *dataset.Table) error {
	squares, err := m.squaredErrors(t)
	s.rows, s.sum = s.rows+t.Len(), s.sum+kernel.Sum(squares.Data)
	return err
}

func (s *squaredErrorTally) metrics(Model) Metrics {
	return Metrics{Rows: s.rows, Overall: map[string]float64{"squared_error": s.sum / float64(s.rows)}}
}

// reportedTally averages the metrics that the model's graph reports.
type reportedTally struct {
	// optional makes a failure a warning, since other figures remain.
	optional, failed bool
	rows             int
	sums             map[string]float64
}

func (r *reportedTally) add(ctx context.Context, m Model, t *dataset.Table) error {
	if r.failed {
		return nil
	}
	means, rows, err := m.reported(ctx, t)
	if err != nil && r.optional && ctx.Err() == nil {
		m.warn(fmt.Sprintf("the network's own metrics are left out: %v", err))
		*r = reportedTally{failed: true}
		return nil
	}
	if r.sums == nil {
		r.sums = map[string]float64{}
	}
	r.rows += rows
	for name, mean := range means {
		r.sums[name] += mean * float64(rows)
	}
	return err
}

// reported returns the graph's metrics, and the number of rows that had what they need.
func (m Model) reported(ctx context.Context, t *dataset.Table) (means map[string]float64, rows int, err error) {
	if m.isStack() {
		set, err := m.reconstructionSet(t)
		if err == nil {
			means, err = m.Model.Evaluate(ctx, set)
		}
		return means, t.Len(), err
	}
	network, p := m.Model.Network(), m.Model.Preprocessing
	program, err := graph.Compile(network.Graph, network.Widths)
	if err != nil || len(program.Metrics()) == 0 {
		return nil, t.Len(), err
	}
	if slices.Contains(program.Inputs(), dataset.Target) && p != nil && p.TargetKind() != prep.NoTarget {
		labelled, _, err := p.Labelled(t)
		if err != nil || len(labelled) == 0 {
			return nil, 0, err
		} else if len(labelled) < t.Len() {
			m.warn(fmt.Sprintf("%s: rows without a known target are left out of the network's own metrics", t.Origin))
			t = t.Select(labelled)
		}
	}
	set, err := m.fields(program.Inputs(), t)
	if err == nil {
		means, err = m.Model.Evaluate(ctx, set)
	}
	for name, mean := range means {
		if !kernel.Finite(mean) {
			return nil, 0, fmt.Errorf("%s: the metric %q is %g", t.Origin, name, mean)
		}
	}
	return means, t.Len(), err
}

func (r *reportedTally) metrics(Model) Metrics {
	overall := map[string]float64{}
	for name, sum := range r.sums {
		overall[name] = sum / float64(r.rows)
	}
	return Metrics{Rows: r.rows, Overall: overall}
}

// anomalyTally judges the score, where labels mark the anomalies.
type anomalyTally struct {
	ranks      ranking
	unlabelled bool
	// Of the ordinary rows, a detector flags some. Without labels, all count as ordinary.
	ordinary, flagged int
}

func (a *anomalyTally) add(_ context.Context, m Model, t *dataset.Table) error {
	labels := task.AnomalyLabels(m.Model, t)
	if a.unlabelled = a.unlabelled || labels == nil; a.unlabelled && m.Model.Detector == nil {
		return nil
	}
	terms, err := m.scoreTerms(t, ScoreOptions{})
	if err != nil {
		return err
	}
	threshold, counts := m.Threshold()
	for i, score := range rowSums(terms) {
		odd := labels != nil && labels[i] == 1
		if !a.unlabelled {
			a.ranks.add(float32(score), odd, mostRanked)
		}
		if counts && !odd && m.Model.Detector != nil {
			if a.ordinary++; score > threshold {
				a.flagged++
			}
		}
	}
	return nil
}

func (a *anomalyTally) metrics(Model) Metrics {
	overall := map[string]float64{}
	if area, ok := a.ranks.area(); ok && !a.unlabelled {
		overall["auc"] = area
	}
	if a.ordinary > 0 {
		overall["flagged"] = float64(a.flagged) / float64(a.ordinary)
	}
	return Metrics{Overall: overall}
}
