package parquet

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/strata/strata/dataset/internal/format"
)

// The library allocates what a file's headers announce, so they are checked first.

var errHeader = errors.New("a header announces more than the file holds")

func checkFooter(stored *io.SectionReader) error {
	var tail [8]byte
	if _, err := stored.ReadAt(tail[:], stored.Size()-8); err != nil || string(tail[4:]) != "PAR1" {
		return damaged(errors.New("it does not end in PAR1"))
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if size > stored.Size()-8 {
		return damaged(errHeader)
	}
	var file meta.FileMetaData
	if _, err := decode(io.NewSectionReader(stored, stored.Size()-8-size, size), &file); err != nil {
		return damaged(err)
	}
	return checkSchema(file.Schema)
}

// checkSchema follows a tree that is listed depth first.
func checkSchema(schema []meta.SchemaElement) error {
	var unvisited []int32 // children of each group on the way down
	for i, element := range schema {
		for len(unvisited) > 0 && unvisited[len(unvisited)-1] <= 0 {
			unvisited = unvisited[:len(unvisited)-1]
		}
		if len(unvisited) > 0 {
			unvisited[len(unvisited)-1]--
		}
		if int(element.NumChildren.V) >= len(schema)-i {
			return damaged(errHeader)
		}
		if unvisited = append(unvisited, element.NumChildren.V); len(unvisited) > format.MaxNesting {
			return fmt.Errorf("has columns that are nested past the limit of %d levels", format.MaxNesting)
		}
	}
	return nil
}

// decode reads the struct that starts r, and returns its length.
func decode(r *io.SectionReader, into any) (int64, error) {
	size, err := measure(r)
	if err != nil {
		return 0, err
	}
	encoded := make([]byte, size)
	if _, err := r.ReadAt(encoded, 0); err != nil {
		return 0, err
	}
	return size, thrift.Unmarshal(new(thrift.CompactProtocol), encoded, into)
}

// checkPages walks over the header of every page.
func checkPages(ctx context.Context, file *meta.FileMetaData, stored *io.SectionReader) error {
	var rows, expanded, compressed int64
	for _, group := range file.RowGroups {
		if rows += group.NumRows; group.NumRows < 0 || rows > format.MaxValues {
			return damaged(errHeader)
		}
		for _, column := range group.Columns {
			chunk := column.MetaData
			at := chunk.DataPageOffset
			if chunk.DictionaryPageOffset != 0 {
				at = chunk.DictionaryPageOffset
			}
			size := chunk.TotalCompressedSize
			if compressed += size; at < 0 || size < 0 || size > stored.Size()-at || compressed > stored.Size() {
				return damaged(errHeader)
			}
			cost, err := chunkCost(io.NewSectionReader(stored, at, size))
			if err != nil {
				return damaged(err)
			}
			expanded += cost
			if err := errors.Join(ctx.Err(), format.CheckExpansion(stored.Size(), uint64(expanded))); err != nil {
				return err
			}
		}
	}
	if rows != file.NumRows {
		return damaged(fmt.Errorf("it announces %d rows, but its groups hold %d", file.NumRows, rows))
	}
	return nil
}

// chunkCost returns the bytes that pages expand to, counting at least four for each value.
func chunkCost(chunk *io.SectionReader) (cost int64, err error) {
	for at := int64(0); at < chunk.Size(); {
		var page meta.PageHeader
		size, err := decode(io.NewSectionReader(chunk, at, chunk.Size()-at), &page)
		if err != nil {
			return 0, err
		}
		if at += size + int64(page.CompressedPageSize); page.CompressedPageSize < 0 || at > chunk.Size() {
			return 0, errHeader
		}
		values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues)
		cost += max(int64(page.UncompressedPageSize), 4*int64(values))
	}
	return cost, nil
}

// measure returns the length of the struct, in Thrift's compact protocol, that
// starts r. Every list and string in it is then known to be as long as it says.
func measure(r *io.SectionReader) (int64, error) {
	s := skipper{bufio.NewReaderSize(r, 512)}
	if err := s.value(thriftStruct, 0); err != nil {
		return 0, err
	}
	at, err := r.Seek(0, io.SeekCurrent)
	return at - int64(s.Buffered()), err
}

// The types of Thrift's compact protocol that Parquet uses.
const (
	thriftTrue = iota + 1
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftStruct = 12
)

type skipper struct{ *bufio.Reader }

func (s skipper) value(kind byte, depth int) (err error) {
	switch {
	case depth > format.MaxNesting:
		return errors.New("a header is nested too deeply")
	case kind == thriftTrue, kind == thriftFalse, kind == thriftByte:
		_, err = s.ReadByte()
	case kind == thriftI16, kind == thriftI32, kind == thriftI64:
		_, err = binary.ReadUvarint(s)
	case kind == thriftDouble:
		_, err = s.Discard(8)
	case kind == thriftBinary:
		var size uint64
		if size, err = binary.ReadUvarint(s); err == nil {
			_, err = s.Discard(int(size))
		}
	case kind == thriftList:
		return s.list(depth)
	case kind == thriftStruct:
		return s.fields(depth)
	default:
		return fmt.Errorf("a header holds a field of type %d", kind)
	}
	return err
}

func (s skipper) list(depth int) error {
	header, err := s.ReadByte()
	count := uint64(header >> 4)
	if err == nil && count == 15 {
		count, err = binary.ReadUvarint(s)
	}
	for ; err == nil && count > 0; count-- {
		err = s.value(header&15, depth+1)
	}
	return err
}

func (s skipper) fields(depth int) error {
	for {
		header, err := s.ReadByte()
		if err != nil || header == 0 {
			return err
		}
		if header>>4 == 0 { // The field's number follows.
			_, err = binary.ReadUvarint(s)
		}
		// A field's type is all there is to a boolean.
		if kind := header & 15; err == nil && kind != thriftTrue && kind != thriftFalse {
			err = s.value(kind, depth+1)
		}
		if err != nil {
			return err
		}
	}
}
