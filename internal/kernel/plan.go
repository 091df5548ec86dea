package kernel

import (
	"runtime"
	"sync"
	"unsafe"
)

const (
	tileRows     = 6       // of the dense register tile
	stripCols    = 64      // of a packed strip of B
	colUnit      = 16      // tiles start at multiples of a cache line
	slabFloats   = 1 << 21 // of op(A) prepared at a time, which bounds the scratch memory
	bandRows     = 48      // of op(A) prepared by one task
	runFloats    = 4096    // handed to a sink at a time, so that they stay in the first-level cache
	parallelWork = 1 << 17 // multiply-adds that are worth sharing out
)

var (
	denseDepth    = 256
	tallRows      = 512
	sinkRows      = 200
	sinkCols      = 256
	packPad       = 16
	directUses    = 4.0
	sparseEntries = 16.0
)

// A plan is the state of one call of Multiply. It takes the rows a slab at a time: it
// prepares each term's op(A) in bands, and then computes tiles of the result.
type plan struct {
	product     Product // without its Terms
	terms       []term
	threads     int
	first, rows int // of the slab
	down        partition
	across      partition
	scratch     []*scratch // for each slot of the pool

	// Bound once, since binding a method allocates.
	prepareTask, tileTask, outerTask func(slot, i int)
}

// idle keeps plans with their memory. A sync.Pool would drop them at a collection.
var idle struct {
	sync.Mutex
	plans []*plan
}

func takePlan() *plan {
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.plans) - 1; last >= 0 {
		p := idle.plans[last]
		idle.plans = idle.plans[:last]
		return p
	}
	p := new(plan)
	p.prepareTask, p.tileTask, p.outerTask = p.prepareBand, p.computeTile, p.computeOuter
	return p
}

func (p *plan) release() {
	p.product = Product{}
	for i := range p.terms {
		p.terms[i].Term, p.terms[i].left = Term{}, nil
	}
	idle.Lock()
	defer idle.Unlock()
	if len(idle.plans) < 2*runtime.NumCPU() {
		idle.plans = append(idle.plans, p)
	}
}

func (p *plan) multiply(product *Product) {
	p.product = Product{
		Bias: product.Bias, Activation: product.Activation, SlopeOf: product.SlopeOf,
		At: product.At, Out: product.Out, Sink: product.Sink,
	}
	p.terms = p.terms[:0]
	depth := 0
	for _, t := range product.Terms {
		if _, k, _ := t.shape(); k > 0 {
			p.addTerm(t, k)
			depth += k
		}
	}
	rows, cols := product.Out.Dims()
	p.threads = 1
	// A few rows take as long as eight: the time goes into reading B.
	if max(rows, 8)*cols*max(depth, 8) >= 2*parallelWork {
		p.threads = runtime.GOMAXPROCS(0)
	}
	for len(p.scratch) < p.threads {
		p.scratch = append(p.scratch, new(scratch))
	}
	if (depth == 1 || depth == 2) && product.Bias == nil && cols >= colUnit && p.planOuter() {
		distribute(p.down.parts, p.threads, p.outerTask)
		return
	}
	slabs := divide(rows, tileRows, ceilDiv(rows, max(slabFloats/max(depth, 1), 256)))
	for s := range slabs.parts {
		p.first, p.rows = slabs.part(s)
		prepare := false
		for i := range p.terms {
			prepare = p.terms[i].choose(p.first, p.rows) || prepare
		}
		if prepare {
			distribute(len(p.terms)*ceilDiv(p.rows, bandRows), p.preparers(depth), p.prepareTask)
		}
		p.planTiles()
		distribute(p.down.parts*p.across.parts, p.threads, p.tileTask)
	}
}

func (p *plan) preparers(depth int) int {
	if p.rows*depth < 1<<13 {
		return 1
	}
	return p.threads
}

// addTerm keeps the buffers that an earlier call left in the same place.
func (p *plan) addTerm(t Term, depth int) {
	n := len(p.terms)
	if n == cap(p.terms) {
		p.terms = append(p.terms, term{})
	}
	p.terms = p.terms[:n+1]
	if t.Scale == 0 {
		t.Scale = 1
	}
	p.terms[n].Term, p.terms[n].depth = t, depth
}

// planTiles prefers tall tiles, since each packs its own strips of B, but gives a sink long rows.
func (p *plan) planTiles() {
	cols := p.product.Out.Cols
	height, width, unit := tallRows, stripCols, max(colUnit, paths[active].tileCols)
	for i := range p.terms {
		if p.terms[i].method == bySparse {
			width = paths[active].sparseCols
		}
	}
	if p.product.Sink != nil {
		height, width = sinkRows, sinkCols
	}
	p.across = divide(cols, unit, ceilDiv(cols, width))
	down := ceilDiv(p.rows, height)
	// Cut more finely until the threads get nearly equal loads.
	for down*p.across.parts < 6*p.threads && down*p.across.parts%p.threads != 0 && p.rows/(down+1) >= 2*tileRows {
		down++
	}
	p.down = divide(p.rows, tileRows, down)
}

// A partition cuts a length into nearly equal parts, at multiples of a unit.
type partition struct{ length, unit, units, parts int }

func divide(length, unit, parts int) partition {
	units := ceilDiv(length, unit)
	return partition{length, unit, units, min(parts, units)}
}

func (d partition) part(i int) (first, size int) {
	first = i * d.units / d.parts * d.unit
	return first, min((i+1)*d.units/d.parts*d.unit, d.length) - first
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }

// aligned is resize for memory that starts at a cache line.
func aligned(s []float32, n int) []float32 {
	if cap(s) >= n {
		return s[:n]
	}
	s = make([]float32, n+colUnit)
	skip := -uintptr(unsafe.Pointer(&s[0])) % (4 * colUnit) / 4
	return s[skip:][:n]
}
