package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
)

// sampleRows is how many rows decide what a list or a string of bytes holds.
const sampleRows = 100

// field reads one leaf of the schema.
type field struct {
	name string
	// add is nil for a field that is left out.
	add     adder
	values  *cursor
	list    bool
	columns []cells.Column
	row     int
}

func openField(request *format.Request, leaf leaf, logical meta.LogicalTypeValue) (*field, error) {
	f := &field{name: leaf.name, add: adderFor(leaf.Type(), logical), list: leaf.MaxRepetitionLevel() > 0}
	if leaf.Type().Kind() == parquet.ByteArray && leaf.Type().LogicalType() == nil && isBinary(newCursor(request, leaf)) {
		f.add = nil
	}
	width := 1
	if f.list {
		numeric := slices.Contains([]parquet.Kind{parquet.Int32, parquet.Int64, parquet.Float, parquet.Double}, leaf.Type().Kind())
		var err error
		if width = 0; numeric && !slices.Contains(leaf.Path(), "key_value") {
			width, err = listLength(newCursor(request, leaf))
		}
		if err != nil || width == 0 {
			f.add = nil
			return f, err
		}
	}
	f.values, f.columns = newCursor(request, leaf), cells.NewColumns(request, width)
	return f, nil
}

// isBinary reports whether one of the first values is not text.
func isBinary(c *cursor) (binary bool) {
	for range sampleRows {
		if c.row(func(v parquet.Value) { binary = binary || !utf8.Valid(v.ByteArray()) }) != nil {
			break // An error comes again when the values are read.
		}
	}
	return binary
}

// listLength returns the length that the first lists share, or 0.
func listLength(c *cursor) (int, error) {
	length := 0
	for range sampleRows {
		count, present := 0, false
		err := c.row(func(v parquet.Value) { count, present = count+1, present || !v.IsNull() })
		switch {
		case errors.Is(err, io.EOF):
			return length, nil
		case err != nil:
			return 0, err
		case !present:
		case length != 0 && count != length || count > format.MaxColumns:
			return 0, nil
		default:
			length = count
		}
	}
	return length, nil
}

func (f *field) names() []string {
	if !f.list {
		return []string{cells.Clean(f.name)}
	}
	names := make([]string, len(f.columns))
	for j := range names {
		names[j] = f.name + "_" + strconv.Itoa(j+1)
	}
	return names
}

func (f *field) read(rows int) error {
	count, present := 0, false
	visit := func(v parquet.Value) {
		switch count++; {
		case count > len(f.columns):
		case v.IsNull():
			f.columns[count-1].AddMissing()
		default:
			present = true
			f.add(&f.columns[count-1], v)
		}
	}
	for range rows {
		count, present = 0, false
		f.row++
		if err := f.values.row(visit); errors.Is(err, io.EOF) {
			return damaged(fmt.Errorf("column %q ends before row %d", f.name, f.row))
		} else if err != nil {
			return err
		}
		if count > len(f.columns) || present && count < len(f.columns) {
			return fmt.Errorf("row %d of column %q is a list of %d values, but those above have %d", f.row, f.name, count, len(f.columns))
		}
		for ; count < len(f.columns); count++ {
			f.columns[count].AddMissing()
		}
	}
	return nil
}

// cursor walks over the values of a leaf, across pages and row groups.
type cursor struct {
	ctx           context.Context
	pages         parquet.Pages
	page          parquet.Page
	values        parquet.ValueReader
	buffer, ahead []parquet.Value
	nullPages     map[int]int
	// taken counts the pages, and nulls the rows that are left of a page of nulls.
	taken, nulls int
}

func newCursor(request *format.Request, leaf leaf) *cursor {
	c := &cursor{ctx: request.Context, pages: leaf.Pages(), nullPages: leaf.nullPages, buffer: make([]parquet.Value, 128)}
	request.OnClose(c.pages.Close)
	return c
}

// row shows the next row's values to visit, which must not keep them.
func (c *cursor) row(visit func(parquet.Value)) error {
	for started := false; ; started = true {
		if len(c.ahead) == 0 {
			if err := c.fill(); started && errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
		if started && c.ahead[0].RepetitionLevel() == 0 {
			return nil
		}
		visit(c.ahead[0])
		c.ahead = c.ahead[1:]
	}
}

func (c *cursor) fill() error {
	for {
		if c.nulls > 0 {
			c.ahead, c.buffer[0], c.nulls = c.buffer[:1], parquet.NullValue(), c.nulls-1
			return nil
		}
		if c.page != nil {
			n, err := c.values.ReadValues(c.buffer)
			if err != nil && !errors.Is(err, io.EOF) {
				return damaged(err)
			}
			if c.ahead = c.buffer[:n]; n > 0 {
				return nil
			}
			parquet.Release(c.page)
			c.page = nil
		}
		if err := c.ctx.Err(); err != nil {
			return err
		}
		page, err := c.pages.ReadPage()
		if c.taken++; err != nil && c.nullPages[c.taken] > 0 {
			c.nulls = c.nullPages[c.taken]
			continue
		} else if errors.Is(err, io.EOF) {
			return io.EOF
		} else if err != nil {
			return damaged(err)
		}
		c.page, c.values = page, page.Values()
	}
}
