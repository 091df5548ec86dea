// Package tabular applies a model to tables: it takes columns by name and in
// their own units, and gives labels, scores and reconstructions in the same terms.
//
// Tables come from files (package files) or from memory ([dataset.FromText],
// [dataset.FromNumbers]). Every result has one row for each row of its input.
package tabular

import (
	"context"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/models"
	"github.com/strata/strata/rbmgraph"
)

// Model is a trained model behind its preprocessing. It is safe from many
// goroutines at once. A model without preprocessing takes a table's numbers as they are.
type Model struct {
	// Model comes from [models.Load], or from training.
	Model *models.Model
	// Warn, if set, hears of what was tolerated, such as an unseen category.
	Warn func(message string)
}

// Inputs returns the table's rows as the network takes them.
func (m Model) Inputs(t *dataset.Table) (dataset.Rows, error) {
	if m.Model.Preprocessing == nil {
		return numbers(t)
	}
	rows, warnings, err := m.Model.Preprocessing.Inputs(t)
	for _, warning := range warnings {
		m.warn(warning)
	}
	return rows, err
}

func (m Model) warn(message string) {
	if m.Warn != nil {
		m.Warn(message)
	}
}

// Encode returns the top hidden layer's means, as the columns "code_1", "code_2" and so on.
func (m Model) Encode(t *dataset.Table) (*dataset.Table, error) { return m.codes(t, m.Model.Encode) }

// Features is [Model.Encode] for any hidden layer, counted from 1.
func (m Model) Features(layer int, t *dataset.Table) (*dataset.Table, error) {
	return m.codes(t, func(rows dataset.Rows) (dataset.Matrix, error) { return m.Model.Features(layer, rows) })
}

func (m Model) codes(t *dataset.Table, encode func(dataset.Rows) (dataset.Matrix, error)) (*dataset.Table, error) {
	rows, err := m.Inputs(t)
	if err != nil {
		return nil, err
	}
	codes, err := encode(rows)
	if err != nil {
		return nil, err
	}
	return named(codes, numbered("code_", codes.Cols)), nil
}

// Decode turns codes into the original columns. It takes the columns that
// [Model.Encode] names where the table has them, and otherwise all.
func (m Model) Decode(codes *dataset.Table) (*dataset.Table, error) {
	own := *codes
	own.Columns = nil
	for j := 1; ; j++ {
		column, err := codes.Column(fmt.Sprint("code_", j))
		if err != nil {
			break
		}
		own.Columns = append(own.Columns, column)
	}
	if own.Columns != nil {
		codes = &own
	}
	rows, err := numbers(codes)
	if err != nil {
		return nil, err
	}
	return m.restore(m.Model.Decode(rows))
}

// Reconstruct encodes and decodes each row, and gives it in the original columns.
func (m Model) Reconstruct(t *dataset.Table) (*dataset.Table, error) {
	rows, err := m.Inputs(t)
	if err != nil {
		return nil, err
	}
	return m.restore(m.Model.Reconstruct(rows))
}

func (m Model) restore(inputs dataset.Matrix, err error) (*dataset.Table, error) {
	if err != nil {
		return nil, err
	}
	if m.Model.Preprocessing == nil {
		return &dataset.Table{Block: &dataset.Block{Values: inputs}}, nil
	}
	return m.Model.Preprocessing.Restore(inputs)
}

// Predict returns the column "prediction": see [prep.Pipeline.Predictions].
// Without preprocessing, classes are numbered from 0.
func (m Model) Predict(t *dataset.Table) (*dataset.Table, error) {
	rows, err := m.Inputs(t)
	if err != nil {
		return nil, err
	}
	outputs, err := m.Model.Predict(rows)
	switch {
	case err != nil:
		return nil, err
	case m.Model.Preprocessing != nil:
		return m.Model.Preprocessing.Predictions(outputs)
	case m.Model.Head() == models.Classifier:
		return numberedClasses(outputs), nil
	case outputs.Cols == 1:
		return named(outputs, []string{"prediction"}), nil
	}
	return named(outputs, numbered("prediction_", outputs.Cols)), nil
}

func numberedClasses(probabilities dataset.Matrix) *dataset.Table {
	names := make([]string, probabilities.Cols)
	for j := range names {
		names[j] = fmt.Sprint("probability_", j)
	}
	likeliest := dataset.Column{Name: "prediction"}
	for i := range probabilities.Rows {
		likeliest.Numbers = append(likeliest.Numbers, float64(kernel.Largest(probabilities.Row(i))))
	}
	return &dataset.Table{Columns: append([]dataset.Column{likeliest}, named(probabilities, names).Columns...)}
}

// Sample draws n rows from an RBM or a deep belief net, in the original columns.
func (m Model) Sample(ctx context.Context, n int, sampler rbmgraph.Gibbs) (*dataset.Table, error) {
	return m.restore(m.Model.Sample(ctx, n, sampler))
}
