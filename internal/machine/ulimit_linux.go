package machine

import (
	"fmt"
	"math"
	"os"
	"sync"
	"syscall"
)

// AddressSpace returns the bytes that the process may plan to use under
// `ulimit -v` and `ulimit -d`, beyond which the Go runtime dies.
func AddressSpace() int64 { return addressSpace() }

var addressSpace = sync.OnceValue(func() int64 {
	var all, data, other int64 // pages
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &all, &other, &other, &other, &other, &data)
	room := int64(math.MaxInt64)
	for resource, pages := range map[int]int64{syscall.RLIMIT_AS: all, syscall.RLIMIT_DATA: data} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			// The runtime reserves a gigabyte at its start, and never gives back
			// addresses, so the gaps in its heap count too.
			room = min(room, max(int64(limit.Cur)-pages*int64(os.Getpagesize()), 2)/2)
		}
	}
	return room
})
