package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Parallel covers [0, n) with calls of body on chunks of at least grain items,
// on up to GOMAXPROCS threads. It is safe from many goroutines and when nested:
// a call that finds the pool busy runs inline. A panic in body is raised again
// on the caller.
func Parallel(n, grain int, body func(first, end int)) {
	if n <= 0 {
		return
	}
	chunks := n / max(grain, 1)
	if chunks > 1 {
		threads := runtime.GOMAXPROCS(0)
		if threads > 1 && workers.busy.TryLock() {
			workers.run(job{tasks: min(chunks, chunksPerThread*threads), items: n, chunk: body}, threads)
			return
		}
	}
	body(0, n)
}

// Serially calls f with the pool out of use. A stream of small jobs would keep its workers
// spinning, and Go looks for network traffic only every 10 ms while no thread is idle.
func Serially(f func()) {
	if workers.busy.TryLock() {
		defer workers.busy.Unlock()
	}
	f()
}

// distribute calls task for each i below tasks. Calls that overlap in time have
// different slots, all below threads.
func distribute(tasks, threads int, task func(slot, i int)) {
	if tasks > 1 && threads > 1 && workers.busy.TryLock() {
		workers.run(job{tasks: tasks, task: task}, threads)
		return
	}
	for i := range tasks {
		task(0, i)
	}
}

const (
	chunksPerThread = 8
	// Waking a thread takes longer than many ops do, so one spins this long before it sleeps.
	patience = 300 * time.Microsecond
)

// A job has either task or, over a range of items, chunk.
type job struct {
	tasks, items int
	task         func(slot, i int)
	chunk        func(first, end int)
}

// A share is the tasks that a thread starts with. It gets the same ones at every
// step, so their data is still in its cache; when they are done it helps the others.
type share struct {
	next atomic.Int64
	end  int64
	_    [112]byte // keeps shares off each other's cache lines
}

type sleeper struct {
	asleep atomic.Bool
	wake   chan struct{}
}

// The pool's state is one word: the job's serial number, the flags, and how many workers are inside.
const (
	stateInside  = 1<<16 - 1
	stateOpen    = 1 << 16 // workers may join
	stateWaiting = 1 << 17 // the caller sleeps until the last one leaves
	stateSerial  = 1 << 18
)

type pool struct {
	busy     sync.Mutex // held by the job's caller
	sleepers []*sleeper // of slots 1 and up; the caller has slot 0
	finished chan struct{}

	job     job
	shares  []share
	failure atomic.Pointer[any]

	_       [128]byte
	state   atomic.Uint64
	threads atomic.Int64
	_       [128]byte
}

var workers = pool{finished: make(chan struct{}, 1)}

// run needs p.busy held, and releases it.
func (p *pool) run(j job, threads int) {
	threads = min(threads, j.tasks)
	for len(p.sleepers) < threads-1 {
		s := &sleeper{wake: make(chan struct{}, 1)}
		p.sleepers = append(p.sleepers, s)
		go p.serve(len(p.sleepers), s)
	}
	p.job, p.shares = j, resize(p.shares, threads)
	for i := range p.shares {
		p.shares[i].next.Store(int64(i * j.tasks / threads))
		p.shares[i].end = int64((i + 1) * j.tasks / threads)
	}
	p.threads.Store(int64(threads))
	p.state.Add(stateSerial + stateOpen)
	for _, s := range p.sleepers[:threads-1] {
		if s.asleep.Load() && s.asleep.CompareAndSwap(true, false) {
			s.wake <- struct{}{}
		}
	}
	defer p.finish()
	p.work(0)
}

// finish waits for the workers inside the job, and for no others.
func (p *pool) finish() {
	p.state.And(^uint64(stateOpen))
	if !spin(4*patience, func() bool { return p.state.Load()&stateInside == 0 }) {
		if p.state.Or(stateWaiting)&stateInside != 0 {
			<-p.finished
		}
		p.state.And(^uint64(stateWaiting))
	}
	p.job = job{}
	failure := p.failure.Swap(nil)
	p.busy.Unlock()
	if failure != nil {
		panic(*failure)
	}
}

func (p *pool) work(slot int) {
	j := p.job
	for offset := range p.shares {
		s := &p.shares[(slot+offset)%len(p.shares)]
		for s.next.Load() < s.end {
			i := s.next.Add(1) - 1
			if i >= s.end {
				break
			}
			if j.task != nil {
				j.task(slot, int(i))
			} else {
				j.chunk(int(i)*j.items/j.tasks, int(i+1)*j.items/j.tasks)
			}
		}
	}
}

func (p *pool) serve(slot int, s *sleeper) {
	var state, served uint64
	wanted := func() bool {
		state = p.state.Load()
		return state&stateOpen != 0 && state/stateSerial != served && int64(slot) < p.threads.Load()
	}
	for {
		if !spin(patience, wanted) {
			s.asleep.Store(true)
			if !wanted() || !s.asleep.CompareAndSwap(true, false) {
				<-s.wake
			}
		} else if p.state.CompareAndSwap(state, state+1) {
			served = state / stateSerial
			p.help(slot)
		}
	}
}

func (p *pool) help(slot int) {
	defer func() {
		if r := recover(); r != nil {
			failure := r // declared here, so that only a panic allocates
			p.failure.Store(&failure)
		}
		if p.state.Add(^uint64(0))&(stateWaiting|stateInside) == stateWaiting {
			p.finished <- struct{}{}
		}
	}()
	p.work(slot)
}

// spin polls until done or out of time, and lets other goroutines run now and then.
func spin(limit time.Duration, done func() bool) bool {
	var start time.Time
	for {
		for range 1 << 8 {
			if done() {
				return true
			}
			relax()
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > limit {
			return false
		}
		runtime.Gosched()
	}
}

// await outlasts a thread that the system has set aside, without taking its processor.
func await(done func() bool) {
	for !spin(patience, done) {
		time.Sleep(patience)
	}
}

// resize returns a slice of length n with any content, reusing s if it can.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
