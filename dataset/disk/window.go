package disk

import (
	"github.com/strata/strata/dataset/internal/order"
	"github.com/strata/strata/internal/kernel"
)

// window is a stretch of a shuffled order. The blocks are shuffled and dealt
// into windows of nearly equal size, and each window's rows are shuffled (Xu et
// al. 2022, CorgiPile). A last block that is short keeps its place.
type window struct {
	from, to      int // positions
	blockRows     int
	wholeBlocks   int
	blocks, mixed order.Permutation
}

func (x *index) windowAt(shuffle uint64, position int) window {
	blocks := (x.Rows + x.BlockRows - 1) / x.BlockRows
	windows := (blocks + windowBlocks - 1) / windowBlocks
	k := ((position/x.BlockRows+1)*windows - 1) / blocks
	w := window{
		from: k * blocks / windows * x.BlockRows, to: min((k+1)*blocks/windows*x.BlockRows, x.Rows),
		blockRows: x.BlockRows, wholeBlocks: x.Rows / x.BlockRows,
	}
	var key uint64
	if shuffle != 0 {
		key = kernel.Stream(shuffle).Named("window").Bits(uint64(k)) | 1
	}
	w.blocks, w.mixed = order.New(w.wholeBlocks, shuffle), order.New(w.to-w.from, key)
	return w
}

func (w *window) slots() int { return (w.to - w.from + w.blockRows - 1) / w.blockRows }

// locate returns which of the window's blocks holds a position, and in which row.
func (w *window) locate(position int) (slot, row int) {
	at := w.mixed.At(position - w.from)
	return at / w.blockRows, at % w.blockRows
}

// block returns the stored block in a slot.
func (w *window) block(slot int) int {
	if slot += w.from / w.blockRows; slot < w.wholeBlocks {
		return w.blocks.At(slot)
	}
	return w.wholeBlocks
}
