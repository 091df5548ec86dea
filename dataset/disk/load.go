package disk

import (
	"cmp"
	"sync"
)

// readers is how many reads are in flight, which a fast disk needs to be fast.
const readers = 4

// load is the records of some positions of an order, on their way from the disk.
type load struct {
	shuffle  uint64
	from, to int
	record   func(position int) []byte

	pieces  [][]byte
	reading sync.WaitGroup
	errs    [readers]error
}

func (l *load) has(shuffle uint64, position int) bool {
	return l != nil && l.shuffle == shuffle && l.from <= position && position < l.to
}

func (l *load) start(pieces int, read func(i int) ([]byte, error)) *load {
	l.pieces = make([][]byte, pieces)
	for k := range readers {
		l.reading.Go(func() {
			for i := k; i < pieces && l.errs[k] == nil; i += readers {
				l.pieces[i], l.errs[k] = read(i)
			}
		})
	}
	return l
}

func (l *load) wait() error {
	l.reading.Wait()
	return cmp.Or(l.errs[:]...)
}

// loadWindow reads the whole blocks of the window around a position.
func (e *entry) loadWindow(shuffle uint64, position int) *load {
	w := e.windowAt(shuffle, position)
	l := &load{shuffle: shuffle, from: w.from, to: w.to}
	l.record = func(position int) []byte {
		slot, row := w.locate(position)
		start, end := span(l.pieces[slot][row*wordBytes:])
		return l.pieces[slot][start:end]
	}
	return l.start(w.slots(), func(slot int) ([]byte, error) { return e.piece(w.block(slot)) })
}

// loadRows reads some positions, and no others.
func (e *entry) loadRows(shuffle uint64, from, to int) *load {
	l := &load{shuffle: shuffle, from: from, to: to}
	l.record = func(position int) []byte { return l.pieces[position-from] }
	return l.start(to-from, func(i int) ([]byte, error) {
		w := e.windowAt(shuffle, from+i)
		slot, row := w.locate(from + i)
		return e.record(w.block(slot), row)
	})
}
