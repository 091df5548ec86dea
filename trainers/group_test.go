package trainers_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// member is a goroutine's view of a group. mail[a][b] carries values from a to b.
type member struct {
	rank int
	mail [][]chan any
}

func (m member) Rank() int                    { return m.rank }
func (m member) Size() int                    { return len(m.mail) }
func (m member) Sum32(values []float32) error { return sum(m, values) }
func (m member) Sum64(values []float64) error { return sum(m, values) }

func sum[T float32 | float64](m member, values []T) error {
	for _, box := range m.mail[m.rank] {
		box <- slices.Clone(values)
	}
	clear(values)
	for _, from := range m.mail {
		select {
		case letter := <-from[m.rank]:
			for i, x := range letter.([]T) {
				values[i] += x
			}
		case <-time.After(time.Minute):
			return errors.New("a member of the group never came")
		}
	}
	return nil
}

func together(size int, work func(t *trainers.Trainer, rank int)) {
	mail := make([][]chan any, size)
	for i := range size * size {
		mail[i/size] = append(mail[i/size], make(chan any, 2))
	}
	var all sync.WaitGroup
	for rank := range size {
		all.Go(func() { work(&trainers.Trainer{Seed: 1, Group: member{rank, mail}}, rank) })
	}
	all.Wait()
}

func distance(a, b layers.Stack) (most float64) {
	other := bits(b)
	for i, x := range bits(a) {
		most = max(most, math.Abs(float64(math.Float32frombits(x)-math.Float32frombits(other[i]))))
	}
	return most
}

func TestGroupAgreesWithOneProcess(t *testing.T) {
	data := trainers.Data{Train: labelled(1, 107, 12, 3), Validation: labelled(2, 2, 12, 3)}
	fine := func(o optimize.Optimizer, steps int) func(layers.Stack) []trainers.Stage {
		return func(network layers.Stack) []trainers.Stage {
			f := trainers.FineTuning{Schedule: trainers.Schedule{Optimizer: o, Batch: 20, Steps: steps}, Dropout: 0.3, HeadPenalty: 0.01}
			return must(f.Stages(network, dataset.Target))
		}
	}
	for name, stages := range map[string]func(layers.Stack) []trainers.Stage{
		"sgd":  fine(optimize.SGD{Rate: 0.1, Momentum: 0.9, Decay: 0.01}, 12),
		"adam": fine(optimize.Adam{Rate: 0.01}, 12),
		"cg":   fine(optimize.CG{}, 2),
		"cd": func(network layers.Stack) []trainers.Stage {
			return pretraining(network[:1], trainers.RBM{}, trainers.Schedule{Optimizer: optimize.SGD{Rate: 0.5}, Batch: 20, Steps: 1})
		},
	} {
		t.Run(name, func(t *testing.T) {
			alone := newClassifier(12, 8, 3)
			want := run(t, &trainers.Trainer{Seed: 1}, data, stages(alone))[0]
			if moved := distance(alone, newClassifier(12, 8, 3)); moved < 0.01 {
				t.Fatalf("training moved the weights by only %g", moved)
			}
			const size = 3 // which divides no batch, and leaves one without validation rows
			var networks [size]layers.Stack
			together(size, func(trainer *trainers.Trainer, rank int) {
				networks[rank] = newClassifier(12, 8, 3)
				results, err := trainer.Run(t.Context(), data, stages(networks[rank])...)
				if err != nil {
					t.Error(err)
					return
				}
				for i, e := range want.Epochs {
					got := results[0].Epochs[i]
					if math.Abs(got.Train[want.Cost]-e.Train[want.Cost]) > 1e-4 || math.Abs(got.Validation[want.Cost]-e.Validation[want.Cost]) > 1e-4 {
						t.Errorf("rank %d has the epoch %+v; expected %+v", rank, got, e)
					}
				}
			})
			if d := distance(networks[0], alone); !(d < 1e-4) || distance(networks[0], networks[size-1]) != 0 {
				t.Errorf("the weights are %g from those of one process, and %g from each other", d, distance(networks[0], networks[size-1]))
			}
		})
	}
}

func TestAveragingIsTheMeanOfSeparateTraining(t *testing.T) {
	rows, schedule := labelled(1, 12, 6, 3), trainers.Schedule{Optimizer: optimize.SGD{Rate: 0.5}, Batch: 4, Epochs: 1, InOrder: true}
	var want []float32
	for _, share := range [][]int{{0, 1, 4, 5, 8, 9}, {2, 3, 6, 7, 10, 11}} {
		network, half := newClassifier(6, 3), schedule
		half.Batch = 2
		train(t, dataset.Set{dataset.Input: dataset.Select(rows[dataset.Input], share), dataset.Target: dataset.Select(rows[dataset.Target], share)}, fineTuning(network, half))
		want = append(want, network[0].Weights.Value.Data...)
	}
	together(2, func(trainer *trainers.Trainer, rank int) {
		network := newClassifier(6, 3)
		trainer.AverageEvery = 5 // the epoch's end comes first
		if _, err := trainer.Run(t.Context(), trainers.Data{Train: rows}, fineTuning(network, schedule)...); err != nil {
			t.Error(err)
		}
		for i, got := range network[0].Weights.Value.Data {
			if mean := (want[i] + want[i+len(want)/2]) / 2; !(math.Abs(float64(got-mean)) < 1e-6) {
				t.Errorf("rank %d has weight %d at %g; expected %g", rank, i, got, mean)
			}
		}
	})
}

func TestOneInterruptionStopsTheGroupWhereItMeets(t *testing.T) {
	for every, wantSteps := range map[int]int{1: 5, 3: 6} {
		var steps [2]int
		saved := 0
		together(2, func(trainer *trainers.Trainer, rank int) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			trainer.AverageEvery = every
			trainer.Observer.Step = func(step int) {
				if steps[rank] = step; rank == 1 && step == 4 {
					cancel()
				}
			}
			if rank == 0 {
				trainer.Save = func(c *trainers.Checkpoint) error { saved = c.Stages[0].Steps; return nil }
			}
			_, err := trainer.Run(ctx, trainers.Data{Train: labelled(1, 100, 6, 3)}, fineTuning(newClassifier(6, 3), sgd(0.1, 10, 3))...)
			if !errors.Is(err, context.Canceled) {
				t.Errorf("rank %d ended with %v", rank, err)
			}
		})
		if steps != [2]int{wantSteps, wantSteps} || saved != wantSteps {
			t.Errorf("meeting every %d steps, the ranks made %d and saved %d; expected %d", every, steps, saved, wantSteps)
		}
	}
}

func TestGroupRefusesTooSmallABatch(t *testing.T) {
	together(2, func(trainer *trainers.Trainer, _ int) {
		_, err := trainer.Run(t.Context(), trainers.Data{Train: labelled(1, 9, 6, 3)}, fineTuning(newClassifier(6, 3), sgd(0.1, 1, 1))...)
		wantError(t, err, "cannot be shared among 2")
	})
}

// backwards is a user's source, with an order of its own.
type backwards struct{ dataset.Set }

func (b backwards) Read(into dataset.Batch, shuffle uint64, first int) error {
	if shuffle != 0 {
		first = b.Len() - first - into[dataset.Input].Rows
	}
	return b.Set.Read(into, 0, first)
}

func TestOwnSourceKeepsItsOrderWhateverTheMemory(t *testing.T) {
	var stacks []layers.Stack
	for _, bytes := range []int64{1, 1 << 30} {
		stack := newStack(layers.Normal(0.5), 6, 5, 4)
		run(t, &trainers.Trainer{CacheBytes: bytes}, trainers.Data{Train: backwards{labelled(1, 30, 6, 3)}}, pretraining(stack, trainers.RBM{}, sgd(0.1, 10, 2)))
		stacks = append(stacks, stack)
	}
	if d := distance(stacks[0], stacks[1]); d != 0 {
		t.Errorf("the weights differ by %g", d)
	}
}
