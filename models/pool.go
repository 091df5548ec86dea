package models

import (
	"sync"

	"github.com/strata/strata/graph"
)

// programPool keeps compiled programs that are not in use. Each caller needs one
// of its own, and a sync.Pool would drop them at every collection.
type programPool struct {
	mutex sync.Mutex
	idle  map[programKey][]*graph.Program
}

// programKey tells a model's programs apart.
type programKey struct {
	output string
	layer  int
}

func (p *programPool) take(key programKey, compile func() (*graph.Program, error)) (*graph.Program, error) {
	p.mutex.Lock()
	idle := p.idle[key]
	if len(idle) == 0 {
		p.mutex.Unlock()
		return compile()
	}
	defer p.mutex.Unlock()
	p.idle[key] = idle[:len(idle)-1]
	return idle[len(idle)-1], nil
}

func (p *programPool) put(key programKey, program *graph.Program) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.idle == nil {
		p.idle = map[programKey][]*graph.Program{}
	}
	p.idle[key] = append(p.idle[key], program)
}
