package trainers

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// cacheInput computes [Stage.Input] for all rows, and returns them with the stage's program
// without it. In float32 that changes no result, since no row's values depend on its batch.
// Where it caches nothing, it returns the data and the program that it was given.
//
// The cache is a [dataset.Set], so it can stand in only for one: other sources have their own order.
func (t *Trainer) cacheInput(ctx context.Context, stage Stage, program *graph.Program, data Data) (Data, *graph.Program, error) {
	if _, inMemory := data.Train.(dataset.Set); !inMemory || stage.Input == nil || stage.Schedule.Epochs == 1 {
		return data, program, nil
	}
	widths := data.Train.Widths()
	others := slices.DeleteFunc(program.Inputs(), func(field string) bool { return field == dataset.Input })
	below, err := graph.Compile(func(g *graph.Graph) {
		input := stage.Input(g)
		_, widths[dataset.Input] = graph.Dims(input)
		g.Output(dataset.Input, input)
	}, data.Train.Widths())
	if err != nil {
		return Data{}, nil, err
	}
	width, rows := widths[dataset.Input], data.Train.Len()
	for _, field := range others {
		width += widths[field]
	}
	if data.Validation != nil {
		rows += data.Validation.Len()
	}
	bytes := 4 * int64(width) * int64(rows)
	if bytes > cmp.Or(t.CacheBytes, 2<<30) {
		return data, program, nil
	}
	if bytes > 16<<20 {
		runtime.GC() // so that the last stage's cache makes room for this one
	}
	for _, source := range []*dataset.Source{&data.Train, &data.Validation} {
		if *source == nil {
			continue
		}
		if *source, err = precompute(ctx, below, *source, others, widths); err != nil {
			return Data{}, nil, err
		}
	}
	program, err = graph.Compile(stage.Graph, widths)
	return data, program, err
}

func precompute(ctx context.Context, below *graph.Program, source dataset.Source, others []string, widths map[string]int) (dataset.Set, error) {
	set := dataset.Set{}
	for _, field := range append(slices.Clip(others), dataset.Input) {
		set[field] = dataset.NewMatrix(source.Len(), widths[field])
	}
	store := func(field string, first int, m graph.Matrix) {
		copy(set[field].(graph.Matrix).Data[first*m.Cols:], m.Data)
	}
	return set, dataset.Scan(source, slices.Concat(others, below.Inputs()), 0, func(first int, b dataset.Batch) error {
		results, err := below.Run(b, graph.Step{})
		if err != nil {
			return err
		}
		store(dataset.Input, first, results.Matrix(dataset.Input))
		for _, field := range others {
			store(field, first, b[field])
		}
		return ctx.Err()
	})
}
