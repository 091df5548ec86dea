package array

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
)

// pieceBytes is how much is read at a time, and so the most that a header can
// have allocated for data that is not there.
const pieceBytes = 256 << 10

// dense reads the examples of an array in runs.
type dense struct {
	Array
	layout
	ctx    context.Context
	stream io.Reader
	// stored is set where all the bytes are known to be there.
	stored *io.SectionReader
	// scattered says that the values of one example lie apart.
	scattered bool
	done      int
	piece     []byte
}

func openDense(ctx context.Context, a Array, l layout) (*dense, error) {
	stream, err := a.Open()
	if err != nil {
		return nil, err
	}
	d := &dense{Array: a, layout: l, ctx: ctx, stream: stream, scattered: a.ColumnMajor != l.transposed && l.rows > 1 && l.width > 1}
	size := int64(l.rows) * int64(l.width) * int64(a.Element.Size)
	if d.stored, _ = stream.(*io.SectionReader); d.stored == nil && d.scattered {
		content, err := io.ReadAll(io.LimitReader(stream, size+1))
		if err != nil {
			return nil, format.CutShort(err)
		}
		d.stored = io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	}
	switch {
	case d.stored == nil:
	case d.stored.Size() < size:
		return nil, format.CutShort(io.EOF)
	case d.stored.Size() > size:
		return nil, errTooLong
	}
	return d, nil
}

var errTooLong = errors.New("the data goes on past the values that its header promises")

func (d *dense) next(rows int) (dataset.Rows, error) {
	if rows = min(rows, d.rows-d.done); rows == 0 {
		return nil, io.EOF
	}
	if d.Element.isByte() {
		data, err := readRun(d, rows, func(dst []uint8, src []byte) int { return copy(dst, src) })
		return dataset.Bytes{Rows: rows, Cols: d.width, Data: data}, err
	}
	data, err := readRun(d, rows, d.toFloat32)
	return dataset.Matrix{Rows: rows, Cols: d.width, Data: data}, err
}

// toFloat32 returns how many values it converted before one that is infinite.
func (d *dense) toFloat32(dst []float32, src []byte) int {
	if d.Element == (Element{Kind: 'f', Size: 4}) { // the usual type of large arrays
		const sign, infinity = 1 << 31, 0xff << 23
		for i := range dst {
			bits := binary.LittleEndian.Uint32(src[4*i:])
			if bits&^sign == infinity {
				return i
			}
			dst[i] = math.Float32frombits(bits)
		}
		return len(dst)
	}
	for i := range dst {
		value := d.Element.Value(src[i*d.Element.Size:])
		if math.Abs(value) > math.MaxFloat32 {
			return i
		}
		dst[i] = float32(value)
	}
	return len(dst)
}

func readRun[T any](d *dense, rows int, convert func(dst []T, src []byte) int) ([]T, error) {
	read := readTogether[T]
	if d.scattered {
		read = readScattered[T]
	}
	data, err := read(d, rows, convert)
	if err != nil {
		return nil, err
	}
	if places := d.places(); places != nil {
		stored := make([]T, d.width)
		for row := data; len(row) > 0; row = row[d.width:] {
			copy(stored, row)
			for k, place := range places {
				row[place] = stored[k]
			}
		}
	}
	if d.done += rows; d.done == d.rows && !d.scattered {
		err = checkEnd(d.stream)
	}
	return data, err
}

func readTogether[T any](d *dense, rows int, convert func(dst []T, src []byte) int) ([]T, error) {
	total := rows * d.width
	var data []T
	if d.stored != nil {
		data = make([]T, 0, total)
	}
	for have := 0; have < total; have = len(data) {
		count := min(total-have, max(pieceBytes/d.Element.Size, 1))
		if err := d.fill(d.stream, count); err != nil {
			return nil, err
		}
		if have+count > cap(data) {
			data = append(make([]T, 0, min(total, 4*(have+count))), data...)
		}
		data = data[:have+count]
		if n := convert(data[have:], d.piece); n < count {
			return nil, d.beyondRange((have+n)/d.width, (have+n)%d.width, n)
		}
	}
	return data, nil
}

// readScattered reads a few thousand rows of each column in turn.
func readScattered[T any](d *dense, rows int, convert func(dst []T, src []byte) int) ([]T, error) {
	const rowsAtOnce = 4096
	data, column := make([]T, rows*d.width), make([]T, min(rows, rowsAtOnce))
	for first := 0; first < rows; first += rowsAtOnce {
		column = column[:min(len(column), rows-first)]
		for j := range d.width {
			at := int64(j*d.rows+d.done+first) * int64(d.Element.Size)
			if err := d.fill(io.NewSectionReader(d.stored, at, d.stored.Size()-at), len(column)); err != nil {
				return nil, err
			}
			if n := convert(column, d.piece); n < len(column) {
				return nil, d.beyondRange(first+n, j, n)
			}
			for i, value := range column {
				data[(first+i)*d.width+j] = value
			}
		}
	}
	return data, nil
}

// fill reads count values into the piece.
func (d *dense) fill(from io.Reader, count int) error {
	if err := d.ctx.Err(); err != nil {
		return err
	}
	size := count * d.Element.Size
	d.piece = slices.Grow(d.piece[:0], size)[:size]
	_, err := io.ReadFull(from, d.piece)
	return format.CutShort(err)
}

func (d *dense) beyondRange(row, column, inPiece int) error {
	if places := d.places(); places != nil {
		column = places[column]
	}
	return format.BeyondRange(d.done+row, column, d.Element.Value(d.piece[inPiece*d.Element.Size:]))
}

// places returns where each value of a column-major example stands in row-major
// order, or nil if none moves.
func (d *dense) places() []int {
	if !d.ColumnMajor || len(d.example) < 2 {
		return nil
	}
	places := make([]int, d.width)
	for k := range places {
		rest := k
		for _, size := range d.example {
			places[k], rest = places[k]*size+rest%size, rest/size
		}
	}
	return places
}

// checkEnd also lets a decompressor verify its checksum.
func checkEnd(stream io.Reader) error {
	switch _, err := io.ReadFull(stream, make([]byte, 1)); {
	case err == nil:
		return errTooLong
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("at the end of the values: %w", err)
	}
	return nil
}
