package array

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"github.com/strata/strata/dataset/internal/format/cells"
	"github.com/strata/strata/dataset/internal/number"
)

// Element is the type of an array's values.
type Element struct {
	// Kind is NumPy's letter: b, u, i, f, or S and U for text of a fixed length.
	Kind      byte
	Size      int
	BigEndian bool
}

func (e Element) isByte() bool { return e.Size == 1 && (e.Kind == 'u' || e.Kind == 'b') }
func (e Element) isText() bool { return e.Kind == 'S' || e.Kind == 'U' }

// bits reads a whole word, and drops what belongs to the next values.
func (e Element) bits(b []byte) uint64 {
	if len(b) < 8 {
		b = append(append(make([]byte, 0, 16), b...), 0, 0, 0, 0, 0, 0, 0, 0)
	}
	unused := 64 - 8*e.Size
	if e.BigEndian {
		return binary.BigEndian.Uint64(b) >> unused
	}
	return binary.LittleEndian.Uint64(b) << unused >> unused
}

func (e Element) signed(b []byte) int64 {
	unused := 64 - 8*e.Size
	return int64(e.bits(b)<<unused) >> unused
}

// Value returns the number at the start of b.
func (e Element) Value(b []byte) float64 {
	switch {
	case e.Kind == 'i':
		return float64(e.signed(b))
	case e.Kind != 'f':
		return float64(e.bits(b))
	case e.Size == 4:
		return float64(math.Float32frombits(uint32(e.bits(b))))
	case e.Size == 8:
		return math.Float64frombits(e.bits(b))
	}
	return float64(float16.Frombits(uint16(e.bits(b))).Float32())
}

// addTo appends the value at the start of b to a column, without rounding it.
func (e Element) addTo(column *cells.Column, b []byte) {
	switch {
	case e.Kind == 'S':
		column.AddText(string(b[:e.Size]))
	case e.Kind == 'U':
		code := Element{Kind: 'u', Size: 4, BigEndian: e.BigEndian}
		runes := make([]rune, e.Size/4)
		for i := range runes {
			runes[i] = rune(code.bits(b[4*i:]))
		}
		column.AddText(string(runes))
	case e.Kind == 'i':
		cells.AddWhole(column, e.signed(b))
	case e.Kind != 'f':
		cells.AddWhole(column, e.bits(b))
	case e.Size == 4:
		column.AddNumber(number.Widen(float32(e.Value(b))))
	default:
		column.AddNumber(e.Value(b))
	}
}
