// Package kernel holds the float32 arithmetic that training spends its time
// in: matrix products with fused epilogues, element-wise functions, optimiser
// updates, counter-based random numbers and the thread pool.
//
// On one path (see [Path]) every result is the same, byte for byte, at any
// number of threads. docs/kernels.md explains the design.
package kernel

//go:generate go run -C gen . ..
