// Package safetensors reads and writes float32 tensors in the safetensors
// format: the length of a JSON header in eight bytes, the header, and the data.
package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"unicode/utf8"
)

const (
	metadataKey = "__metadata__"
	// mostHeaderBytes is the format's own limit.
	mostHeaderBytes = 100_000_000
	mostDimensions  = 32
	chunkValues     = 1 << 14
)

// ErrFormat is the cause of every error that says the content is something else.
var ErrFormat = errors.New("not a safetensors file")

// File is the content of a file.
type File struct {
	Metadata map[string]string
	Tensors  map[string]Tensor
}

// Tensor holds as many values as its shape says, in row-major order.
type Tensor struct {
	Shape  []int
	Values []float32
}

type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// Write writes the file. Equal files give equal bytes.
func (f File) Write(w io.Writer) error {
	names := slices.Sorted(maps.Keys(f.Tensors))
	text, err := f.header(names)
	if err != nil {
		return err
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)); err != nil {
		return err
	}
	buffer := make([]byte, 4*chunkValues)
	for _, name := range names {
		for chunk := range slices.Chunk(f.Tensors[name].Values, chunkValues) {
			for i, value := range chunk {
				binary.LittleEndian.PutUint32(buffer[4*i:], math.Float32bits(value))
			}
			if _, err := w.Write(buffer[:4*len(chunk)]); err != nil {
				return err
			}
		}
	}
	return nil
}

// header refuses text that is not UTF-8, which JSON would silently change.
func (f File) header(names []string) ([]byte, error) {
	header, offset := map[string]any{}, int64(0)
	for key, value := range f.Metadata {
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return nil, fmt.Errorf("the metadata %q is not valid UTF-8", key)
		}
		header[metadataKey] = f.Metadata
	}
	for _, name := range names {
		if name == metadataKey || !utf8.ValidString(name) {
			return nil, fmt.Errorf("a tensor cannot be named %q; expected valid UTF-8 other than %s", name, metadataKey)
		}
		t := f.Tensors[name]
		e := entry{"F32", append([]int{}, t.Shape...), [2]int64{offset, offset + 4*int64(len(t.Values))}}
		if _, err := e.count(offset); err != nil {
			return nil, fmt.Errorf("tensor %q has %d values, but the shape %v", name, len(t.Values), t.Shape)
		}
		header[name], offset = e, e.Offsets[1]
	}
	text, err := json.Marshal(header)
	if len(text) > mostHeaderBytes-8 {
		return nil, fmt.Errorf("the header takes %d bytes, but the format allows %d", len(text), mostHeaderBytes)
	}
	return append(text, bytes.Repeat([]byte{' '}, -len(text)&7)...), err
}

// Read reads a whole file. Its memory grows with the bytes that arrive, and not
// with the sizes that the header claims. An error in the tensors comes with the
// metadata, which may explain it.
func Read(r io.Reader) (File, error) {
	metadata, entries, err := readHeader(r)
	if err != nil {
		return File{}, err
	}
	names := slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		return cmp.Or(cmp.Compare(entries[a].Offsets[0], entries[b].Offsets[0]), cmp.Compare(entries[a].Offsets[1], entries[b].Offsets[1]))
	})
	f, offset, buffer := File{metadata, map[string]Tensor{}}, int64(0), make([]byte, 4*chunkValues)
	for _, name := range names {
		e := entries[name]
		count, err := e.count(offset)
		if err != nil {
			return File{Metadata: metadata}, fmt.Errorf("tensor %q %w", name, err)
		}
		values, err := readValues(r, count, buffer)
		if err != nil {
			return File{Metadata: metadata}, fmt.Errorf("tensor %q: %w", name, cutShort(err))
		}
		f.Tensors[name], offset = Tensor{e.Shape, values}, e.Offsets[1]
	}
	if n, _ := io.ReadFull(r, buffer[:1]); n > 0 {
		return File{Metadata: metadata}, errors.New("the file is damaged: bytes follow the last tensor")
	}
	return f, nil
}

func readHeader(r io.Reader) (metadata map[string]string, entries map[string]entry, err error) {
	var start [9]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, nil, cutShort(err)
	}
	length := binary.LittleEndian.Uint64(start[:])
	if length < 2 || length > mostHeaderBytes || start[8] != '{' {
		return nil, nil, ErrFormat
	}
	text := bytes.NewBufferString("{")
	if _, err := io.CopyN(text, r, int64(length)-1); err != nil {
		return nil, nil, cutShort(err)
	}
	var header map[string]json.RawMessage
	if err := json.Unmarshal(text.Bytes(), &header); err != nil {
		return nil, nil, fmt.Errorf("the header is damaged: %w", err)
	}
	entries = map[string]entry{}
	for name, raw := range header {
		var e entry
		if name == metadataKey {
			err = json.Unmarshal(raw, &metadata)
		} else if err = json.Unmarshal(raw, &e); err == nil {
			entries[name] = e
		}
		if err != nil {
			return nil, nil, fmt.Errorf("the header is damaged at %q: %w", name, err)
		}
	}
	return metadata, entries, nil
}

// count checks an entry that should start at offset, and returns its number of values.
func (e entry) count(offset int64) (int, error) {
	if e.Type != "F32" {
		return 0, fmt.Errorf("has the type %q; expected F32", e.Type)
	}
	if len(e.Shape) > mostDimensions {
		return 0, fmt.Errorf("has %d dimensions; expected at most %d", len(e.Shape), mostDimensions)
	}
	count := 1
	for _, size := range e.Shape {
		if size < 0 || size > 0 && count > math.MaxInt/8/size {
			return 0, fmt.Errorf("has the impossible shape %v", e.Shape)
		}
		count *= size
	}
	if e.Offsets != [2]int64{offset, offset + 4*int64(count)} {
		return 0, fmt.Errorf("has the offsets %v, which don't fit its shape %v and the tensor before it", e.Offsets, e.Shape)
	}
	return count, nil
}

func readValues(r io.Reader, count int, buffer []byte) ([]float32, error) {
	var values []float32
	for len(values) < count {
		chunk := buffer[:4*min(count-len(values), chunkValues)]
		if _, err := io.ReadFull(r, chunk); err != nil {
			return nil, err
		}
		if len(values) == cap(values) {
			values = append(make([]float32, 0, min(count, max(4*len(values), chunkValues))), values...)
		}
		for ; len(chunk) > 0; chunk = chunk[4:] {
			values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(chunk)))
		}
	}
	return values, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short")
	}
	return err
}
