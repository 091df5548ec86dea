package serve

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/apply"
	"github.com/strata/strata/models/internal/series"
	"github.com/strata/strata/models/tabular"
)

// A request of up to mostShared rows, or of smallBytes, is small. A shared batch has up to mostBatched.
const mostShared, mostBatched, smallBytes = 16, 128, 16 << 10

// job is a request's work and its outcome.
type job struct {
	ctx          context.Context
	do           apply.Func
	model        *models.Model
	rows, result *dataset.Table
	warnings     []string
	err          error
}

// run turns a panic in a user's op into an error, since other requests may be waiting for this one.
func (j *job) run(counts *metrics) {
	defer func() {
		if cause := recover(); cause != nil {
			j.err = refuse(http.StatusInternalServerError, "the model failed: %v", cause)
		}
	}()
	warn := func(message string) { j.warnings = append(j.warnings, strings.TrimPrefix(message, ": ")) }
	j.result, j.err = j.do(j.ctx, tabular.Model{Model: j.model, Warn: warn}, j.rows)
	if j.err == nil {
		counts.batch(j.result.Len())
	}
}

// lanes bound how much is computed at once. Small requests have their own, so that none waits behind a large one.
type lanes struct {
	small, large chan struct{}
	mutex        *sync.Mutex
	open         map[batchKey]*batch
}

type batchKey struct {
	model *models.Model
	// kind is the route, its parameters and the columns.
	kind string
}

// batch gathers jobs for as long as its first one waits for a lane.
type batch struct {
	jobs []*job
	rows int
	done chan struct{}
}

func newLanes(n int) lanes {
	return lanes{make(chan struct{}, n), make(chan struct{}, n), new(sync.Mutex), map[batchKey]*batch{}}
}

func within(ctx context.Context, lane chan struct{}, work func() error) error {
	select {
	case lane <- struct{}{}:
		defer func() { <-lane }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// parse lets few large bodies be read at once, since their tables take several times their memory.
func (l lanes) parse(ctx context.Context, bytes int, read func() error) error {
	if bytes <= smallBytes {
		return read()
	}
	return within(ctx, l.large, read)
}

// run carries out a job, if it can together with others of the route.
func (l lanes) run(j *job, shared bool, route string, counts *metrics) error {
	t := j.rows
	if !shared || t.Len() > mostShared || t.DecimalComma {
		return within(j.ctx, l.large, func() error { j.run(counts); return nil })
	}
	key := batchKey{j.model, fmt.Sprintf("%q %t %q", route, t.NoHeader, t.Names())}
	l.mutex.Lock()
	b := l.open[key]
	first := b == nil || b.rows+t.Len() > mostBatched
	if first {
		b = &batch{done: make(chan struct{})}
		l.open[key] = b
	}
	b.jobs, b.rows = append(b.jobs, j), b.rows+t.Len()
	l.mutex.Unlock()
	if !first {
		<-b.done
		return nil
	}
	defer close(b.done)
	l.small <- struct{}{} // whatever becomes of this client, the others need the batch
	defer func() { <-l.small }()
	runtime.Gosched() // lets the requests that have arrived join
	l.mutex.Lock()
	if l.open[key] == b {
		delete(l.open, key)
	}
	l.mutex.Unlock()
	kernel.Serially(func() { b.run(counts) })
	return nil
}

// run takes the jobs one by one after an error or a warning, so that each hears only of its own rows.
func (b *batch) run(counts *metrics) {
	jobs := slices.DeleteFunc(b.jobs, func(j *job) bool { j.err = j.ctx.Err(); return j.err != nil })
	if len(jobs) > 1 {
		all, tables := job{ctx: context.Background(), do: jobs[0].do, model: jobs[0].model}, make([]*dataset.Table, len(jobs))
		for i, j := range jobs {
			tables[i] = j.rows
		}
		if all.rows, all.err = dataset.Concat(tables...); all.err == nil {
			all.run(counts)
		}
		if first := 0; all.err == nil && all.warnings == nil {
			for _, j := range jobs {
				own := make([]int, j.rows.Len())
				for i := range own {
					own[i], first = first, first+1
				}
				j.result = all.result.Select(own)
			}
			return
		}
	}
	for _, j := range jobs {
		j.run(counts)
	}
}

// rowwise reports whether no row's results depend on the rows beside it.
func rowwise(m *models.Model) bool {
	network := m.Network()
	program, err := graph.Compile(network.Graph, network.Widths, m.Outputs()...)
	window, _ := series.Of(m.Metadata)
	return err == nil && window == nil && program.Rowwise() && (m.Detector == nil || rowwise(m.Detector))
}
