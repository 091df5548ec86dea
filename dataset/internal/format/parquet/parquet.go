// Package parquet reads Apache Parquet files through parquet-go, a page of each
// column at a time.
package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/naming"
	"github.com/strata/strata/dataset/internal/wording"
)

// Matches reports whether head begins a Parquet file, and not a table whose first name is PAR1.
func Matches(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PAR1")) && (len(head) > 4 && head[4] == 0x15 || !format.IsText(head))
}

func damaged(err error) error {
	return fmt.Errorf("cannot read the Parquet file, which may be damaged or cut short: %s", err.Error())
}

// Open reads the columns of numbers, text and dates. A list of numbers that has
// the same length in every row becomes that many columns.
func Open(request *format.Request, s *format.Stream) (format.Source, error) {
	stored, err := s.RandomAccess()
	if err != nil {
		return nil, err
	}
	if err := checkFooter(stored); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(stored, stored.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	var fields []*field
	var names, unread []string
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e meta.SchemaElement) bool { return !e.Type.Valid })
	all := leaves(file.Root(), "", false)
	if len(all) != len(elements) {
		return nil, damaged(errors.New("its schema does not add up"))
	}
	if err := checkPages(request.Context, file.Metadata(), stored, all); err != nil {
		return nil, err
	}
	for i, leaf := range all {
		f, err := openField(request, leaf, elements[i].LogicalType.Value)
		switch {
		case err != nil:
			return nil, err
		case strings.HasPrefix(f.name, "__index_level_"): // the row numbers of pandas
		case f.add == nil:
			unread = append(unread, f.name)
		default:
			fields, names = append(fields, f), append(names, f.names()...)
		}
		if err := format.CheckColumns(len(names)); err != nil {
			return nil, err
		}
	}
	if unread = slices.Compact(unread); len(fields) == 0 {
		return nil, errors.New("has no column of numbers, text or dates")
	} else if len(unread) > 0 {
		request.Note("left out columns of maps, uneven lists or binary data: %s", wording.List(unread))
	}
	return source(fields, naming.Unique(names), int(file.NumRows())), nil
}

func source(fields []*field, names []string, left int) format.Source {
	return func(rows int) (*dataset.Table, error) {
		rows = min(rows, left)
		left -= rows
		t := &dataset.Table{}
		for _, f := range fields {
			if err := f.read(rows); err != nil {
				return nil, err
			}
			for j := range f.columns {
				t.Columns = append(t.Columns, f.columns[j].Take(names[len(t.Columns)]))
			}
		}
		return t, nil
	}
}

// leaf is a column of values, named by its path.
type leaf struct {
	*parquet.Column
	name string
	// nullPages holds the rows of each page, counted from 1, that has no bytes of values.
	// Spark marks them as compressed, and the library then fails to decompress nothing.
	nullPages map[int]int
	pages     int
}

// leaves lists the leaves below a group. Their names leave out what only wraps a
// list's values: a repeated only child, such as "list", and its own, "element".
func leaves(group *parquet.Column, name string, wrapper bool) []leaf {
	var all []leaf
	for _, child := range group.Columns() {
		only := len(group.Columns()) == 1 && name != ""
		wraps, childName := only && child.Repeated(), name
		if !wraps && (!only || !wrapper) {
			if childName = child.Name(); name != "" {
				childName = name + "." + childName
			}
		}
		if child.Leaf() {
			all = append(all, leaf{child, childName, map[int]int{}, 0})
		} else {
			all = append(all, leaves(child, childName, wraps)...)
		}
	}
	return all
}
