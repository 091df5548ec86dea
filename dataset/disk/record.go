package disk

import (
	"math"

	"github.com/strata/strata/dataset"
)

// A record is one row of a set. Each field starts with a word: one of these, or
// else the number of pairs of a column and a value that follow.
const (
	denseField = math.MaxUint32 - iota
	byteField  // a divisor, and a byte a value
)

const wordBytes = 4

// appendField takes row as scratch space.
func appendField(record []byte, field dataset.Rows, i int, row []float32) []byte {
	if b, ok := field.(dataset.Bytes); ok {
		record = native.AppendUint32(native.AppendUint32(record, byteField), math.Float32bits(b.Divisor))
		return append(record, b.Data[i*b.Cols:][:b.Cols]...)
	}
	field.ReadRow(i, row)
	entries := 0
	for _, x := range row {
		if math.Float32bits(x) == 0 {
			continue
		}
		if entries++; 4*entries > len(row) {
			return append(native.AppendUint32(record, denseField), bytesOf(row)...)
		}
	}
	record = native.AppendUint32(record, uint32(entries))
	for j, x := range row {
		if bits := math.Float32bits(x); bits != 0 {
			record = native.AppendUint32(native.AppendUint32(record, uint32(j)), bits)
		}
	}
	return record
}

// readField fills dst, unless that is nil, from the start of a record. A row that
// was read alone has no checksum, so the rest is nil where the field is unsound.
func readField(record []byte, width int, dst []float32) (rest []byte) {
	if len(record) < wordBytes {
		return nil
	}
	kind, record := native.Uint32(record), record[wordBytes:]
	size := 2 * wordBytes * int64(kind)
	switch kind {
	case denseField:
		size = wordBytes * int64(width)
	case byteField:
		size = wordBytes + int64(width)
	}
	if size > int64(len(record)) {
		return nil
	}
	content, rest := record[:size], record[size:]
	switch {
	case dst == nil:
	case kind == denseField:
		copy(bytesOf(dst), content)
	case kind == byteField:
		dataset.Bytes{Rows: 1, Cols: width, Data: content[wordBytes:], Divisor: math.Float32frombits(native.Uint32(content))}.ReadRow(0, dst)
	default:
		clear(dst)
		for ; len(content) > 0; content = content[2*wordBytes:] {
			j := native.Uint32(content)
			if j >= uint32(width) {
				return nil
			}
			dst[j] = math.Float32frombits(native.Uint32(content[wordBytes:]))
		}
	}
	return rest
}
