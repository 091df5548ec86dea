// Package mat reads MATLAB's MAT-files of level 5, which save -v6 and save -v7
// write: numeric, logical and sparse arrays, and text as labels.
package mat

import (
	"bufio"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/array"
)

const headerBytes = 128

// Matches reports whether head begins a MAT-file of level 5 or later.
func Matches(head []byte) bool {
	if len(head) < headerBytes {
		return false
	}
	switch string(head[headerBytes-4 : headerBytes]) {
	case "\x00\x01IM", "\x01\x00MI", "\x00\x02IM":
		return true
	}
	return false
}

// Open reads a file's variables.
func Open(request *format.Request, s *format.Stream) (format.Source, error) {
	head, err := s.Head()
	switch {
	case err != nil:
		return nil, err
	case !Matches(head):
		return nil, errors.New("is not a MATLAB file of version 5 to 7; save it with save -v7")
	case head[headerBytes-3] == 2:
		return nil, errors.New("is a MATLAB 7.3 file, which is HDF5; save it with save -v7")
	}
	var order binary.ByteOrder = binary.LittleEndian
	if head[headerBytes-1] == 'I' {
		order = binary.BigEndian
	}
	file, err := s.RandomAccess()
	if err != nil {
		return nil, err
	}
	var arrays []array.Array
	tag := make([]byte, 8)
	for at, count := int64(headerBytes), 0; at < file.Size(); count++ {
		if count == format.MaxParts {
			return nil, fmt.Errorf("holds more variables than the limit of %d", format.MaxParts)
		}
		if _, err := file.ReadAt(tag, at); err != nil {
			return nil, format.CutShort(err)
		}
		size := int64(order.Uint32(tag[4:]))
		if at+8+size > file.Size() {
			return nil, format.CutShort(io.EOF)
		}
		start := at
		a, err := describe(func() matrix { return openVariable(request, io.NewSectionReader(file, start, 8+size), order) })
		if err != nil {
			return nil, err
		}
		// MATLAB keeps the insides of objects in a variable without a name.
		if a.Name != "" {
			arrays = append(arrays, a)
		}
		at += 8 + size
	}
	return array.OpenBundle(request, arrays)
}

// openVariable reads an element at the top level of a file, up to its values.
func openVariable(request *format.Request, stored *io.SectionReader, order binary.ByteOrder) matrix {
	plain := bufio.NewReader(stored)
	p := &parser{stream: io.LimitedReader{R: plain, N: math.MaxInt64}, next: math.MaxInt64, order: order}
	if tag, _ := plain.Peek(8); len(tag) == 8 && order.Uint32(tag) == typeCompressed {
		expanded, err := zlib.NewReader(io.NewSectionReader(stored, 8, stored.Size()-8))
		if p.stream.R = request.Expand(expanded, stored.Size()); err != nil {
			p.damaged("%v", err)
		}
	}
	m := p.matrix()
	p.err = cmp.Or(p.err, format.CheckExpansion(stored.Size(), uint64(math.MaxInt64-m.end)))
	return m
}

// describe opens the variable again when its values are asked for.
func describe(open func() matrix) (array.Array, error) {
	m := open()
	a := array.Array{Name: m.name, Shape: m.shape, ColumnMajor: true}
	switch {
	case m.flags&flagComplex != 0:
		a.Refusal = errors.New("the variable holds complex numbers; save their real and imaginary parts as columns")
	case m.class == classSparse:
		a.Entries = func() ([]array.Entry, error) { return open().entries() }
	case m.class == classChar && len(m.shape) == 2:
		a.Shape, a.Words = m.shape[:1], func() ([]string, error) { return open().rowsOfText() }
	case m.class == classCell && open().matrix().class == classChar:
		a.Words = func() ([]string, error) { return open().cellsOfText() }
	case m.class == classCell:
		a.Refusal = errors.New("the variable is a cell array; convert it with cell2mat before saving")
	case m.class >= classDouble && m.class <= classUint64:
		a.Element, _, _ = m.numeric(format.MaxValues)
		a.Open = func() (io.Reader, error) { return open().values() }
	default:
		a.Refusal = errors.New("the variable is a struct, a table or an object; save its matrices as variables of their own")
	}
	return a, m.err
}
