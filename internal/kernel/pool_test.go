package kernel

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func checkCoverage(t *testing.T, n, grain int, inside func()) {
	visits := make([]int, n)
	Parallel(n, grain, func(first, end int) {
		if end-first < min(grain, n) {
			t.Errorf("a chunk of %d items, with a grain of %d", end-first, grain)
		}
		inside()
		for i := first; i < end; i++ {
			visits[i]++
		}
	})
	for i, v := range visits {
		if v != 1 {
			t.Errorf("item %d of %d was visited %d times", i, n, v)
			return
		}
	}
}

func TestParallelCoversEachItemOnce(t *testing.T) {
	for _, threads := range []int{1, 7, 2} {
		withThreads(threads, func() {
			for n := range 150 {
				checkCoverage(t, n, n%9, func() {})
			}
		})
	}
}

func TestParallelNestedAndConcurrent(t *testing.T) {
	withThreads(4, func() {
		var group sync.WaitGroup
		for range 5 {
			group.Go(func() {
				for range 40 {
					checkCoverage(t, 20, 1, func() { checkCoverage(t, 9, 2, func() {}) })
				}
			})
		}
		group.Wait()
	})
}

// together runs body on n threads at once, and hangs unless the pool provides them.
func together(n int, body func(i int)) {
	var arrived sync.WaitGroup
	arrived.Add(n)
	Parallel(n, 1, func(first, _ int) {
		arrived.Done()
		arrived.Wait()
		body(first)
	})
}

func TestWorkersSleepAndWake(t *testing.T) {
	withThreads(3, func() {
		for range 3 {
			var done atomic.Int64
			together(3, func(i int) {
				time.Sleep(time.Duration(i) * 10 * patience) // so that the caller sleeps too
				done.Add(1)
			})
			if done.Load() != 3 {
				t.Fatal("Parallel returned before its chunks had ended")
			}
			for _, s := range workers.sleepers {
				for !s.asleep.Load() {
					time.Sleep(patience)
				}
			}
		}
	})
}

func TestPanicReachesTheCaller(t *testing.T) {
	withThreads(3, func() {
		for culprit := range 3 {
			got := panicOf(func() {
				together(3, func(i int) {
					if i == culprit {
						panic(i)
					}
				})
			})
			if got != culprit {
				t.Errorf("recovered %v, want %d", got, culprit)
			}
		}
		together(3, func(int) {})
	})
}

func TestChoosePath(t *testing.T) {
	for _, c := range []struct {
		wanted  string
		path    path
		problem string
	}{
		{"", pathAVX2, ""},
		{"go", pathGo, ""},
		{"avx512", pathAVX2, "not available"},
		{"sse", pathAVX2, "not a known kernel; unset it, or use one of: avx2, go"},
	} {
		got, err := choosePath(c.wanted, []path{pathAVX2, pathGo})
		if got != c.path || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%q gives %s and %v", c.wanted, paths[got].name, err)
		}
	}
}
