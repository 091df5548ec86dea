package parquet

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/strata/strata/dataset/internal/format"
)

// The library allocates what a page's header announces, so the headers are checked first.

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
	buffered := bufio.NewReaderSize(shallow{r}, 512)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(into); err != nil {
		return 0, err
	}
	at, err := r.Seek(0, io.SeekCurrent)
	return at - int64(buffered.Buffered()), err
}

// shallow stops a decoder that has recursed too far. The library's has no
// limit, and a stack that overflows ends the program.
type shallow struct{ io.Reader }

func (s shallow) Read(p []byte) (int, error) {
	if runtime.Callers(1000, make([]uintptr, 1)) > 0 {
		return 0, errors.New("a header is nested too deeply")
	}
	return s.Reader.Read(p)
}

// checkPages walks over the header of every page, and finds the leaves' pages of nulls.
func checkPages(ctx context.Context, file *meta.FileMetaData, stored *io.SectionReader, all []leaf) error {
	var rows, expanded, compressed int64
	for _, group := range file.RowGroups {
		if rows += group.NumRows; group.NumRows < 0 || len(group.Columns) > len(all) || rows > format.MaxValues {
			return damaged(errHeader)
		}
		for i, column := range group.Columns {
			chunk := column.MetaData
			at := chunk.DataPageOffset
			if chunk.DictionaryPageOffset != 0 {
				at = chunk.DictionaryPageOffset
			}
			size := chunk.TotalCompressedSize
			if compressed += size; at < 0 || size < 0 || size > stored.Size()-at || compressed > stored.Size() {
				return damaged(errHeader)
			}
			cost, err := chunkCost(io.NewSectionReader(stored, at, size), &all[i])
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
func chunkCost(chunk *io.SectionReader, of *leaf) (cost int64, err error) {
	for at := int64(0); at < chunk.Size(); {
		var page meta.PageHeader
		size, err := decode(io.NewSectionReader(chunk, at, chunk.Size()-at), &page)
		if err != nil {
			return 0, err
		}
		if at += size + int64(page.CompressedPageSize); page.CompressedPageSize < 0 || at > chunk.Size() {
			return 0, errHeader
		}
		v2 := page.DataPageHeaderV2.V
		if page.Type != meta.DictionaryPage {
			of.pages++
		}
		if v2.NumRows > 0 && v2.NumNulls == v2.NumValues && page.CompressedPageSize == v2.DefinitionLevelsByteLength+v2.RepetitionLevelsByteLength {
			of.nullPages[of.pages] = int(min(v2.NumRows, v2.NumValues))
		}
		values := max(page.DataPageHeader.V.NumValues, v2.NumValues, page.DictionaryPageHeader.V.NumValues)
		cost += max(int64(page.UncompressedPageSize), 4*int64(values))
	}
	return cost, nil
}
