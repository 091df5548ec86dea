package rbmgraph

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/layers"
)

// The most binary units whose states are enumerated once, and in every step of training.
const mostEnumerated, mostInTraining = 25, 16

// enumeration visits the states of an RBM's smaller binary side, with the other summed out.
type enumeration struct {
	// layer leads from that side to the other. It is tied where that side is the hidden one.
	layer          *layers.Dense
	states, inputs graph.Matrix
	logMass        []float64
}

// smallSide returns the layer as seen from the side to enumerate, or nil if neither is binary.
func smallSide(l *layers.Dense) *layers.Dense {
	_, visible := l.Visible.(layers.Binary)
	_, hidden := l.Hidden.(layers.Binary)
	switch {
	case hidden && (!visible || l.Outputs() <= l.Inputs()):
		return l.Tied(l.Name)
	case visible:
		return l
	}
	return nil
}

func newEnumeration(from *layers.Dense, rows int) *enumeration {
	return &enumeration{from, dataset.NewMatrix(rows, from.Inputs()), dataset.NewMatrix(rows, from.Outputs()), make([]float64, rows)}
}

// visit computes log Σ exp(−E) over the other side, for the states numbered from first on.
func (e *enumeration) visit(first int) {
	l := e.layer
	for i := range e.states.Rows {
		for j := range e.states.Cols {
			e.states.Data[i*e.states.Cols+j] = float32((first + i) >> j & 1)
		}
	}
	kernel.Multiply(&kernel.Product{Terms: []kernel.Term{{A: e.states, B: l.Weights.Value, TransB: l.IsTied()}}, Bias: l.Bias.Value.Data, Out: e.inputs})
	kernel.ParallelRows(e.inputs, func(i int) {
		e.logMass[i] = kernel.Dot(e.states.Row(i), l.VisibleBias.Value.Data) + l.Hidden.LogPartition(e.inputs.Row(i))
	})
}

func checkEnumerable(l *layers.Dense, most int) error {
	if err := CheckModel(layers.Stack{l}); err != nil {
		return err
	}
	if from := smallSide(l); from == nil || from.Inputs() > most {
		return fmt.Errorf("enumeration needs a side of at most %d binary units, but %s has %d %s and %d %s units",
			most, l.Name, l.Inputs(), l.Visible.Name(), l.Outputs(), l.Hidden.Name())
	}
	return nil
}

// ExactLogPartition returns log Z by enumeration. One side must be at most 25 binary units.
func ExactLogPartition(ctx context.Context, l *layers.Dense) (float64, error) {
	if err := checkEnumerable(l, mostEnumerated); err != nil {
		return 0, err
	}
	from := smallSide(l)
	states := 1 << from.Inputs()
	e := newEnumeration(from, min(states, 256))
	var parts []float64
	for first := 0; first < states && ctx.Err() == nil; first += len(e.logMass) {
		e.visit(first)
		parts = append(parts, logSumExp(e.logMass))
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	return logSumExp(parts), nil
}

func logSumExp(values []float64) float64 {
	top, total := slices.Max(values), 0.0
	for _, value := range values {
		total += math.Exp(value - top)
	}
	return top + math.Log(total)
}

func checkExact(l *layers.Dense) error {
	if err := checkEnumerable(l, mostInTraining); err != nil {
		return fmt.Errorf("exact maximum likelihood: %w; use fewer hidden units, or persistent chains", err)
	}
	if from := smallSide(l); from.Outputs() > mostStates>>from.Inputs() {
		return fmt.Errorf("exact maximum likelihood: %d states of %d units need too much memory; use fewer hidden units, or persistent chains",
			1<<from.Inputs(), from.Outputs())
	}
	return nil
}

// expectation adds the op that lists every state of the small side, with its
// probability and the other side's mean.
func expectation(g *graph.Graph, l *layers.Dense, x *graph.Node) phase {
	from := smallSide(l)
	op := graph.Op{Name: "enumerate", Steps: []string{fmt.Sprintf("all states of %d units", from.Inputs()), "their probabilities", "the other side's means"}}
	var e *enumeration
	return modelPhase(g, l, x, op, 1<<from.Inputs(), func(states, means graph.Matrix, shares []float32, _ graph.Draws) {
		if e == nil {
			e = newEnumeration(from, len(shares))
		}
		if from.IsTied() {
			states, means = means, states
		}
		e.states = states
		e.visit(0)
		logZ := logSumExp(e.logMass)
		kernel.ParallelRows(means, func(i int) {
			from.Hidden.Mean(means.Row(i), e.inputs.Row(i))
			// A share that is too small to count would slow the products as a denormal.
			if shares[i] = float32(math.Exp(e.logMass[i] - logZ)); shares[i] < 1e-15 {
				shares[i] = 0
			}
		})
	})
}
