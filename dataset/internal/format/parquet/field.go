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
	kind, width := leaf.Type().Kind(), 1
	numeric := slices.Contains([]parquet.Kind{parquet.Int32, parquet.Int64, parquet.Float, parquet.Double}, kind)
	var err error
	switch {
	case f.list && (!numeric || slices.Contains(leaf.Path(), "key_value")):
		width = 0
	case f.list:
		width, err = sampleWidth(newCursor(request, leaf), 0)
	case kind == parquet.ByteArray && leaf.Type().LogicalType() == nil:
		width, err = sampleWidth(newCursor(request, leaf), 1)
	}
	if width == 0 {
		f.add = nil
	}
	f.values, f.columns = newCursor(request, leaf), cells.NewColumns(request, width)
	return f, err
}

// sampleWidth returns the number of values that the first rows share, starting from 0 if that is
// open. It is 0 if they differ, or are bytes that are no text.
func sampleWidth(c *cursor, width int) (int, error) {
	for range sampleRows {
		count, present, binary := 0, false, false
		err := c.row(func(v parquet.Value) {
			count, present, binary = count+1, present || !v.IsNull(), v.Kind() == parquet.ByteArray && !utf8.Valid(v.ByteArray())
		})
		switch {
		case errors.Is(err, io.EOF):
			return width, nil
		case err != nil, binary, present && (width != 0 && count != width || count > format.MaxColumns):
			return 0, err
		case present:
			width = count
		}
	}
	return width, nil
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
