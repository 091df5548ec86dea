package models

import (
	"math/bits"
	"runtime"
	"sync"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
)

// programPool keeps compiled programs that are not in use. Each caller needs one
// of its own, and a sync.Pool would drop them at every collection.
type programPool struct {
	mutex sync.Mutex
	idle  map[programKey][]*pooledProgram
}

// programKey tells a model's programs apart. Those of its own network have no purpose.
type programKey struct{ output, purpose string }

type pooledProgram struct {
	*graph.Program
	widths map[string]int
	padded dataset.Batch // nil where one row may depend on the others
}

func (p *programPool) take(key programKey, network func() (Network, error)) (*pooledProgram, error) {
	p.mutex.Lock()
	if idle := p.idle[key]; len(idle) > 0 {
		defer p.mutex.Unlock()
		p.idle[key] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	p.mutex.Unlock()
	n, err := network()
	if err != nil {
		return nil, err
	}
	program, err := graph.Compile(n.Graph, n.Widths, key.output)
	if err != nil || !program.Rowwise() {
		return &pooledProgram{program, n.Widths, nil}, err
	}
	return &pooledProgram{program, n.Widths, dataset.Batch{}}, nil
}

// put keeps a few programs for each thread, so that a burst of callers does not hold its buffers for ever.
func (p *programPool) put(key programKey, program *pooledProgram) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.idle == nil {
		p.idle = map[programKey][]*pooledProgram{}
	}
	if len(p.idle[key]) < 4*runtime.GOMAXPROCS(0) {
		p.idle[key] = append(p.idle[key], program)
	}
}

// mostHeldValues bounds the inputs of a batch of wide rows.
const mostHeldValues = 1 << 19

// mostPaddedRows is where compiling for a batch's own size costs less than padding it.
const mostPaddedRows = 128

// pad repeats a small batch's first row up to a power of two, so that few sizes are ever compiled.
func (p *pooledProgram) pad(b dataset.Batch) dataset.Batch {
	for field, m := range b {
		rows := 1 << bits.Len(uint(m.Rows-1))
		if p.padded == nil || rows == m.Rows || rows > min(mostPaddedRows, p.BatchRows()) {
			return b
		}
		data := append(p.padded[field].Data[:0], m.Data...)
		for range rows - m.Rows {
			data = append(data, m.Row(0)...)
		}
		p.padded[field] = dataset.Matrix{Rows: rows, Cols: m.Cols, Data: data}
	}
	return p.padded
}
