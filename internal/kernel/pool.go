package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Parallel covers [0, n) with calls of body on chunks of at least grain items.
func Parallel(n, grain int, body func(first, end int)) {
	if n <= 0 {
		return
	}
	chunks := min(n/max(grain, 1), runtime.GOMAXPROCS(0))
	if chunks <= 1 {
		body(0, n)
		return
	}
	var wg sync.WaitGroup
	var failure atomic.Pointer[any]
	for c := range chunks {
		wg.Go(func() {
			defer func() {
				if r := recover(); r != nil {
					failure.Store(&r)
				}
			}()
			body(c*n/chunks, (c+1)*n/chunks)
		})
	}
	wg.Wait()
	if r := failure.Load(); r != nil {
		panic(*r)
	}
}
