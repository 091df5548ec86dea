// Package mat reads MATLAB's MAT-files of level 5, which save -v6 and save -v7
// write: numeric, logical and sparse arrays, and text as labels.
package mat

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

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
		v := variable{request, io.NewSectionReader(file, at, 8+size), order, order.Uint32(tag) == typeCompressed}
		a, err := v.describe()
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

// variable is one element at the top level of a file.
type variable struct {
	request    *format.Request
	stored     *io.SectionReader
	order      binary.ByteOrder
	compressed bool
}

// open reads the variable up to its values.
func (v variable) open() (*matrix, error) {
	var stream io.Reader = bufio.NewReader(io.NewSectionReader(v.stored, 0, v.stored.Size()))
	if v.compressed {
		expanded, err := zlib.NewReader(io.NewSectionReader(v.stored, 8, v.stored.Size()-8))
		if err != nil {
			return nil, fmt.Errorf("%w: %s", errDamaged, err.Error())
		}
		stream = v.request.Expand(expanded, v.stored.Size())
	}
	outer := &elements{stream: stream, order: v.order}
	m, err := readMatrix(outer)
	if err == nil && v.compressed {
		m.whole, err = stream, format.CheckExpansion(v.stored.Size(), uint64(outer.data.N))
	}
	return m, err
}

func (v variable) describe() (array.Array, error) {
	m, err := v.open()
	if err != nil {
		return array.Array{}, err
	}
	a := array.Array{Name: m.name, Shape: m.shape, ColumnMajor: true}
	switch {
	case m.complex:
		a.Refusal = errors.New("the variable holds complex numbers; save their real and imaginary parts as columns")
	case m.class == classSparse:
		a.Entries = reopen(v, (*matrix).entries)
	case m.class == classChar && len(m.shape) == 2:
		a.Shape, a.Words = m.shape[:1], reopen(v, (*matrix).rowsOfText)
	case m.class == classCell:
		a.Words = reopen(v, (*matrix).cellsOfText)
		if !m.holdsText() {
			a.Words, a.Refusal = nil, errors.New("the variable is a cell array; convert it with cell2mat before saving")
		}
	case m.class >= classDouble && m.class <= classUint64:
		a.Element, err = m.nextNumeric(format.MaxValues)
		a.Open = reopen(v, (*matrix).values)
	default:
		a.Refusal = errors.New("the variable is a struct, a table or an object; save its matrices as variables of their own")
	}
	return a, err
}

func reopen[T any](v variable, read func(*matrix) (T, error)) func() (T, error) {
	return func() (result T, err error) {
		m, err := v.open()
		if err != nil {
			return result, err
		}
		return read(m)
	}
}
