//go:build !linux

package machine

import "math"

// AddressSpace has no limit to report on this system.
func AddressSpace() int64 { return math.MaxInt64 }
