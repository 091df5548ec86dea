//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func availablePaths() []path {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasPOPCNT:
		return []path{pathGo}
	case !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasBMI2:
		return []path{pathAVX2, pathGo}
	}
	return []path{pathAVX512, pathAVX2, pathGo}
}

// relax idles for a moment, in a loop that waits for another thread.
func relax()
