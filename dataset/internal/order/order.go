// Package order shuffles rows without holding a list of them.
package order

import (
	"math/bits"

	"github.com/strata/strata/internal/kernel"
)

// Permutation is a keyed order of 0..n-1 that needs no table: a Feistel network
// over the next even power of two, applied again until it lands below n.
type Permutation struct {
	n    uint64
	half int // bits in each half
	key  kernel.Stream
}

// feistelRounds is generous because tiny domains need more rounds to mix.
const feistelRounds = 8

// New returns the order of a key. The key 0 leaves everything in place.
func New(n int, key uint64) Permutation {
	return Permutation{n: uint64(n), half: max((bits.Len(uint(n))+1)/2, 2), key: kernel.Stream(key)}
}

// At returns what stands at position i.
func (p Permutation) At(i int) int {
	if p.key == 0 {
		return i
	}
	mask := uint64(1)<<p.half - 1
	for x := uint64(i); ; {
		left, right := x>>p.half, x&mask
		for round := range uint64(feistelRounds) {
			left, right = right, left^p.key.Bits(right*feistelRounds+round)&mask
		}
		if x = left<<p.half | right; x < p.n {
			return int(x)
		}
	}
}
