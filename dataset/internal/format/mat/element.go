package mat

import (
	"bytes"
	"cmp"
	"encoding/binary"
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

// parser reads the data elements of a variable, those inside a matrix too. Each has a
// type, a size, and data that is padded to eight bytes; up to four bytes may stand
// in the tag itself. After its first error it gives only zeros.
type parser struct {
	// stream counts down, and the next element starts when it has reached next.
	stream io.LimitedReader
	next   int64
	order  binary.ByteOrder
	buffer bytes.Buffer
	err    error
}

func (p *parser) damaged(what string, args ...any) {
	p.err = cmp.Or(p.err, fmt.Errorf("the MATLAB file is damaged: "+what, args...))
}

// read returns bytes that last until its next call.
func (p *parser) read(size int64) []byte {
	if p.buffer.Reset(); p.err == nil {
		_, p.err = io.CopyN(&p.buffer, &p.stream, size)
		p.err = format.CutShort(p.err)
	}
	return p.buffer.Bytes()
}

func (p *parser) word() uint32 { return p.order.Uint32(append(p.read(4), 0, 0, 0, 0)) }

// element moves to the data of the next element.
func (p *parser) element() (kind uint32, size int64) {
	p.read(p.stream.N - p.next)
	if kind = p.word(); kind>>16 != 0 {
		p.next = p.stream.N - 4
		return kind & 0xffff, int64(min(kind>>16, 4))
	}
	size = int64(p.word())
	p.next = p.stream.N - (size+7)&^7
	return kind, size
}

// numeric moves to an element of at most limit numbers.
func (p *parser) numeric(limit int) (e array.Element, kind uint32, size int64) {
	kind, size = p.element()
	e, known := numberTypes[kind]
	if !known || size/int64(e.Size) > int64(limit) {
		p.damaged("found %d bytes of type %d in the place of at most %d numbers", size, kind, limit)
		e = numberTypes[typeUTF8]
	}
	e.BigEndian = p.order == binary.BigEndian
	return e, kind, size
}

func (p *parser) numbers(limit int) []float64 {
	e, _, size := p.numeric(limit)
	return e.Values(p.read(size))
}

// characters returns the next element's text, as code points or as units of UTF-16.
func (p *parser) characters(limit int) (units []rune) {
	e, kind, size := p.numeric(limit)
	if kind == typeUTF8 {
		return bytes.Runes(p.read(size))
	}
	for _, code := range e.Values(p.read(size)) {
		units = append(units, rune(code))
	}
	return units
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
func (p *parser) finish() error {
	if p.err == nil {
		_, p.err = io.Copy(io.Discard, &p.stream)
	}
	return format.CutShort(p.err)
}
