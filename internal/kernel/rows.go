package kernel

// valuesPerTask is enough elementwise work to be worth handing to another thread.
const valuesPerTask = 8192

// ParallelRows calls body for every row of m, on all threads where m is large.
func ParallelRows(m Matrix, body func(i int)) {
	Parallel(m.Rows, max(valuesPerTask/max(m.Cols, 1), 1), func(first, end int) {
		for i := first; i < end; i++ {
			body(i)
		}
	})
}

// ParallelValues splits n independent values among the threads.
func ParallelValues(n int, body func(first, end int)) { Parallel(n, valuesPerTask, body) }
