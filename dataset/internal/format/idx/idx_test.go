package idx

import (
	"bytes"
	"encoding/binary"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
)

func encode(t testing.TB, kind byte, sizes []uint32, values any) []byte {
	t.Helper()
	out := []byte{0, 0, kind, byte(len(sizes))}
	for _, part := range []any{sizes, values} {
		var err error
		if out, err = binary.Append(out, binary.BigEndian, part); err != nil {
			t.Fatal(err)
		}
	}
	return out
}

func read(t *testing.T, file []byte) (dataset.Matrix, error) {
	request := &format.Request{Context: t.Context()}
	s, err := format.NewStream(request, bytes.NewReader(file))
	if err != nil {
		return dataset.Matrix{}, err
	}
	source, err := Open(request, s)
	if err != nil {
		return dataset.Matrix{}, err
	}
	table, err := source(math.MaxInt)
	if err != nil {
		return dataset.Matrix{}, err
	}
	return dataset.Dense(table.Block.Values), nil
}

func TestEveryElementType(t *testing.T) {
	for _, c := range []struct {
		kind   byte
		values any
		want   []float32
	}{
		{0x08, []uint8{0, 1, 128, 255}, []float32{0, 1, 128, 255}},
		{0x09, []int8{0, -1, 127, -128}, []float32{0, -1, 127, -128}},
		{0x0b, []int16{258, -2, 3, 4}, []float32{258, -2, 3, 4}},
		{0x0c, []int32{70000, -2, 3, 4}, []float32{70000, -2, 3, 4}},
		{0x0d, []float32{0.5, -2, 3, 4}, []float32{0.5, -2, 3, 4}},
		{0x0e, []float64{0.25, -2, 3, 4}, []float32{0.25, -2, 3, 4}},
	} {
		m, err := read(t, encode(t, c.kind, []uint32{2, 1, 2}, c.values))
		if err != nil {
			t.Fatalf("type %#x: %v", c.kind, err)
		}
		if m.Rows != 2 || !slices.Equal(m.Data, c.want) {
			t.Errorf("type %#x: got %v, want %v", c.kind, m, c.want)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	for want, file := range map[string][]byte{
		"not an IDX file": []byte("a,b\n1,2\n"),
		"it ends before":  {0, 0, 8, 2, 0, 0},
		"cut short":       encode(t, 8, []uint32{60000, 28, 28, 100}, []byte{1}),
		"goes on past":    encode(t, 8, []uint32{1}, []byte{1, 2}),
		"is empty":        encode(t, 8, []uint32{0, 3}, []byte{}),
		"past the limit":  encode(t, 8, []uint32{1 << 31, 1 << 31, 1 << 31}, []byte{}),
		"row 1, column 2": encode(t, 0x0e, []uint32{1, 2}, []float64{1, 1e300}),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := read(t, file)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
			t.Errorf("%s: allocated %d bytes for a file of %d", want, used, len(file))
		}
	}
}
