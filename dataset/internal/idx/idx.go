// Package idx reads the IDX format, in which MNIST is published: two zero
// bytes, an element type, a count of dimensions, each dimension's size, and the
// elements, all big-endian.
package idx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/strata/strata/dataset"
)

const (
	maxDims   = 8
	maxValues = math.MaxInt32 * 4
	// firstChunk is the most that is allocated on the header's word alone.
	firstChunk = 1 << 20

	unsignedByte = 0x08
)

type element struct {
	size   int
	decode func([]byte) float64
}

var elements = map[byte]element{
	unsignedByte: {size: 1},
	0x09:         {1, func(b []byte) float64 { return float64(int8(b[0])) }},
	0x0b:         {2, func(b []byte) float64 { return float64(int16(binary.BigEndian.Uint16(b))) }},
	0x0c:         {4, func(b []byte) float64 { return float64(int32(binary.BigEndian.Uint32(b))) }},
	0x0d:         {4, func(b []byte) float64 { return float64(math.Float32frombits(binary.BigEndian.Uint32(b))) }},
	0x0e:         {8, func(b []byte) float64 { return math.Float64frombits(binary.BigEndian.Uint64(b)) }},
}

// Matches reports whether head, the first bytes of a file, begins an IDX file.
func Matches(head []byte) bool {
	if len(head) < 4 || head[0] != 0 || head[1] != 0 {
		return false
	}
	_, known := elements[head[2]]
	return known && head[3] >= 1 && head[3] <= maxDims
}

// Read returns the sizes of all dimensions and the values, with one row for
// each index of the first dimension. Unsigned bytes come as [dataset.Bytes]
// with no divisor, all else as a matrix. It reads r to its end, so that a
// decompressor below it gets to verify its checksum.
func Read(r io.Reader) (dims []int, values dataset.Rows, err error) {
	kind, dims, count, err := readHeader(r)
	if err != nil {
		return nil, nil, err
	}
	e := elements[kind]
	data, err := readExactly(r, count*e.size)
	if err != nil {
		return nil, nil, err
	}
	rows, cols := dims[0], count/dims[0]
	if kind == unsignedByte {
		return dims, dataset.Bytes{Rows: rows, Cols: cols, Data: data}, nil
	}
	m := dataset.NewMatrix(rows, cols)
	for i := range m.Data {
		value := e.decode(data[i*e.size:])
		if math.Abs(value) > math.MaxFloat32 && !math.IsInf(value, 0) {
			return nil, nil, fmt.Errorf("row %d, column %d holds %g, which is beyond the range of float32", i/cols+1, i%cols+1, value)
		}
		m.Data[i] = float32(value)
	}
	return dims, m, nil
}

func readHeader(r io.Reader) (kind byte, dims []int, count int, err error) {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return 0, nil, 0, fmt.Errorf("reading the IDX header: %w", err)
	}
	if !Matches(magic[:]) {
		return 0, nil, 0, fmt.Errorf("not an IDX file: it begins with % x", magic)
	}
	sizes := make([]uint32, magic[3])
	if err := binary.Read(r, binary.BigEndian, sizes); err != nil {
		return 0, nil, 0, fmt.Errorf("reading the IDX header: %w", err)
	}
	count = 1
	for _, size := range sizes {
		if size == 0 {
			return 0, nil, 0, fmt.Errorf("the IDX array has the shape %v, so it is empty", sizes)
		}
		if int(size) > maxValues/count {
			return 0, nil, 0, fmt.Errorf("the IDX array has the shape %v, past the limit of %d values", sizes, maxValues)
		}
		count *= int(size)
		dims = append(dims, int(size))
	}
	return magic[2], dims, count, nil
}

// readExactly grows its buffer only as bytes arrive, since the size comes from
// a header that may be damaged.
func readExactly(r io.Reader, size int) ([]byte, error) {
	var data []byte
	for len(data) < size {
		have := len(data)
		grown := make([]byte, min(size, max(firstChunk, 4*have)))
		copy(grown, data)
		data = grown
		n, err := io.ReadFull(r, data[have:])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("the IDX file is cut short: its header promises %d bytes of values, but it has %d", size, have+n)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the IDX values: %w", err)
		}
	}
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return nil, fmt.Errorf("the IDX file goes on past the %d bytes of values that its header promises", size)
	case !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("reading the end of the IDX file: %w", err)
	}
	return data, nil
}
