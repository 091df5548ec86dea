package mat

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/array"
)

// The types of data elements that are not plain numbers.
const (
	typeMatrix     = 14
	typeCompressed = 15
	typeUTF8       = 16
)

var numberTypes = map[uint32]array.Element{
	1: {Kind: 'i', Size: 1}, 2: {Kind: 'u', Size: 1}, 3: {Kind: 'i', Size: 2}, 4: {Kind: 'u', Size: 2},
	5: {Kind: 'i', Size: 4}, 6: {Kind: 'u', Size: 4}, 7: {Kind: 'f', Size: 4}, 9: {Kind: 'f', Size: 8},
	12: {Kind: 'i', Size: 8}, 13: {Kind: 'u', Size: 8},
	typeUTF8: {Kind: 'u', Size: 1}, 17: {Kind: 'u', Size: 2}, 18: {Kind: 'u', Size: 4},
}

var errDamaged = errors.New("the MATLAB file is damaged")

// elements reads a run of data elements. Each has a type, a size, and data
// that is padded to eight bytes; up to four bytes may stand in the tag itself.
type elements struct {
	stream io.Reader
	order  binary.ByteOrder
	// The current element's type and data.
	kind    uint32
	data    *io.LimitedReader
	padding int64
}

func (e *elements) next() error {
	if e.data != nil {
		if e.data.N > 0 {
			if _, err := io.CopyN(io.Discard, e.data, e.data.N); err != nil {
				return format.CutShort(err)
			}
		}
		if _, err := io.CopyN(io.Discard, e.stream, e.padding); err != nil {
			return format.CutShort(err)
		}
	}
	tag := make([]byte, 8)
	if _, err := io.ReadFull(e.stream, tag); err != nil {
		return format.CutShort(err)
	}
	e.kind = e.order.Uint32(tag)
	if small := e.kind >> 16; small != 0 {
		e.kind, e.data, e.padding = e.kind&0xffff, &io.LimitedReader{R: bytes.NewReader(tag[4:]), N: int64(min(small, 4))}, 0
		return nil
	}
	size := int64(e.order.Uint32(tag[4:]))
	e.data, e.padding = &io.LimitedReader{R: e.stream, N: size}, -size&7
	return nil
}

// inside returns the elements in the next one, which must be a matrix.
func (e *elements) inside() (*elements, error) {
	if err := e.next(); err != nil {
		return nil, err
	}
	if e.kind != typeMatrix {
		return nil, fmt.Errorf("%w: found an element of type %d in the place of a variable", errDamaged, e.kind)
	}
	return &elements{stream: e.data, order: e.order}, nil
}

// nextNumeric moves to an element of at most limit numbers, and returns their type.
func (e *elements) nextNumeric(limit int) (array.Element, error) {
	if err := e.next(); err != nil {
		return array.Element{}, err
	}
	element, known := numberTypes[e.kind]
	if !known || e.data.N/int64(element.Size) > int64(limit) {
		return element, fmt.Errorf("%w: found %d bytes of type %d in the place of at most %d numbers", errDamaged, e.data.N, e.kind, limit)
	}
	element.BigEndian = e.order == binary.BigEndian
	return element, nil
}

func (e *elements) numbers(limit int) ([]float64, error) {
	element, err := e.nextNumeric(limit)
	if err != nil {
		return nil, err
	}
	values, err := element.ReadAll(e.data)
	if err == nil && e.data.N > 0 {
		err = format.CutShort(io.EOF)
	}
	return values, err
}

// characters returns the next element's text, as code points or as units of UTF-16.
func (e *elements) characters(limit int) ([]rune, error) {
	codes, err := e.numbers(limit)
	text, units := make([]byte, len(codes)), make([]rune, len(codes))
	for i, code := range codes {
		text[i], units[i] = byte(int(code)), rune(code)
	}
	if e.kind == typeUTF8 {
		units = bytes.Runes(text)
	}
	return units, err
}

// textOf joins the surrogates among characters.
func textOf(characters []rune) string {
	var units []uint16
	for _, c := range characters {
		if utf16.IsSurrogate(c) {
			units = append(units, uint16(c))
		} else {
			units = utf16.AppendRune(units, c)
		}
	}
	return string(utf16.Decode(units))
}

// finish reads to the end, so that a decompressor verifies its checksum.
func finish(stream io.Reader) error {
	_, err := io.Copy(io.Discard, stream)
	return format.CutShort(err)
}
