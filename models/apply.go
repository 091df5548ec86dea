package models

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/trainers"
)

// Encode returns the top hidden layer's means for each row.
func (m *Model) Encode(rows dataset.Rows) (dataset.Matrix, error) {
	return m.Apply(codeOutput, dataset.Set{dataset.Input: rows})
}

// Features returns the means of a hidden layer, counted from 1.
func (m *Model) Features(layer int, rows dataset.Rows) (dataset.Matrix, error) {
	if layer < 1 || layer > len(m.Encoder) {
		return dataset.Matrix{}, fmt.Errorf("layer %d was asked for, but the model has %d", layer, len(m.Encoder))
	}
	return m.run(programKey{codeOutput, layer}, dataset.Set{dataset.Input: rows}, m.widths(), func(g *graph.Graph) {
		g.Output(codeOutput, m.Encoder[:layer].Mean(g, g.Input(dataset.Input)))
	})
}

// Predict returns a classifier's probabilities for each class, or a regressor's outputs.
func (m *Model) Predict(rows dataset.Rows) (dataset.Matrix, error) {
	if m.network == nil && !m.predicts() {
		return dataset.Matrix{}, fmt.Errorf("the model's head is %q, so it predicts nothing; train one with a target", m.head)
	}
	return m.Apply(predictionOutput, dataset.Set{dataset.Input: rows})
}

// Reconstruct encodes the rows and decodes them again.
func (m *Model) Reconstruct(rows dataset.Rows) (dataset.Matrix, error) {
	return m.applyDecoder(reconstructionOutput, rows)
}

// SquaredErrors returns (reconstruction − input)² for each value. A row's sum
// serves as its anomaly score.
func (m *Model) SquaredErrors(rows dataset.Rows) (dataset.Matrix, error) {
	return m.applyDecoder(errorsOutput, rows)
}

func (m *Model) applyDecoder(output string, rows dataset.Rows) (dataset.Matrix, error) {
	if m.predicts() {
		return dataset.Matrix{}, m.noDecoder()
	}
	return m.Apply(output, dataset.Set{dataset.Input: rows})
}

func (m *Model) noDecoder() error {
	if m.network != nil {
		return fmt.Errorf("the network %q is defined in Go, so it has no decoder; Apply gives its outputs", m.network.Name)
	}
	return fmt.Errorf("the model's head is %q, so it has no decoder; train one without a target", m.head)
}

// Decode returns the input that each code stands for. For documents that is word frequencies.
func (m *Model) Decode(codes dataset.Rows) (dataset.Matrix, error) {
	decoder := m.Decoder()
	if len(decoder) == 0 {
		return dataset.Matrix{}, m.noDecoder()
	}
	key, widths := programKey{reconstructionOutput, len(decoder)}, map[string]int{codeOutput: decoder[0].Inputs()}
	return m.run(key, dataset.Set{codeOutput: codes}, widths, func(g *graph.Graph) {
		g.Output(reconstructionOutput, decoder.Output(g, g.Input(codeOutput)).Value(g))
	})
}

// Apply returns an output of the model's [Network] for every row of the source,
// which needs only the fields that this output depends on.
func (m *Model) Apply(output string, source dataset.Source) (dataset.Matrix, error) {
	network := m.Network()
	return m.run(programKey{output: output}, source, network.Widths, network.Graph)
}

func (m *Model) run(key programKey, source dataset.Source, widths map[string]int, define graph.Definition) (dataset.Matrix, error) {
	program, err := m.programs.take(key, func() (*graph.Program, error) { return graph.Compile(define, widths, key.output) })
	if err != nil {
		return dataset.Matrix{}, err
	}
	defer m.programs.put(key, program)
	if err := checkWidths(program, widths, source); err != nil || source.Len() == 0 {
		return dataset.Matrix{}, err
	}
	var out dataset.Matrix
	err = dataset.Scan(source, program.Inputs(), 0, func(first int, b dataset.Batch) error {
		if err := program.Check(b, first); err != nil {
			return err
		}
		results, err := program.Run(b, graph.Step{FirstRow: first, Precision: m.Precision})
		if err != nil {
			return err
		}
		part := results.Matrix(key.output)
		if part.Rows != results.Rows() {
			return fmt.Errorf("%q is not an output with a row for each row of the data", key.output)
		}
		if first == 0 {
			out = dataset.NewMatrix(source.Len(), part.Cols)
		}
		copy(out.Data[first*out.Cols:], part.Data)
		return checkResult(part, first)
	})
	if err != nil {
		return dataset.Matrix{}, err
	}
	return out, nil
}

func checkWidths(program *graph.Program, want map[string]int, source dataset.Source) error {
	got := source.Widths()
	for _, field := range program.Inputs() {
		switch width, present := got[field]; {
		case !present:
			return fmt.Errorf("the model needs the field %q, but the data has only %q", field, slices.Sorted(maps.Keys(got)))
		case width != want[field] && source.Len() > 0:
			return fmt.Errorf("the model takes %d columns of %s, but got %d", want[field], field, width)
		}
	}
	return nil
}

func checkResult(m dataset.Matrix, first int) error {
	for i := range m.Rows {
		if !kernel.Finite(kernel.Sum(m.Row(i))) {
			return fmt.Errorf("row %d has values so large that the result overflows", first+i+1)
		}
	}
	return nil
}

// Evaluate averages the model's metrics over the source: cross_entropy with
// error_rate for a classifier, squared_error for a regressor, and otherwise
// cross_entropy and squared_error of the reconstruction.
func (m *Model) Evaluate(ctx context.Context, source dataset.Source) (map[string]float64, error) {
	network := m.Network()
	if m.network == nil {
		network.Graph = m.measure
		for field, width := range map[string]int{dataset.Weight: 1, dataset.Missing: network.Widths[dataset.Input]} {
			if _, given := source.Widths()[field]; given {
				network.Widths[field] = width
			}
		}
	}
	program, err := graph.Compile(network.Graph, network.Widths)
	if err != nil {
		return nil, err
	}
	if len(program.Metrics()) == 0 {
		return nil, errors.New("the network reports no metric")
	}
	if err := checkWidths(program, network.Widths, source); err != nil {
		return nil, err
	}
	return trainers.Evaluate(ctx, program, source)
}
