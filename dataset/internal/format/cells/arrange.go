package cells

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/number"
	"github.com/strata/strata/dataset/internal/wording"
)

// arrange returns the origin without the notes beside its table, and with an example in each row.
func arrange(request *format.Request, origin Origin) (_ Origin, turned bool, err error) {
	top, err := origin.peek(maxTitleRows * 2)
	if err != nil || len(top) == 0 {
		return origin, false, err
	}
	origin.dropSideNotes(request, top)
	if turned = request.Transpose; !turned && namesRunDown(request.Expect, top) {
		request.Note("took the table's columns for the examples, since its rows have the names that the model knows")
		turned = true
	}
	if turned {
		err = origin.transpose(request)
	}
	return origin, turned, err
}

// peek returns those of the next rows that are not blank, and leaves all to be read.
func (o *Origin) peek(most int) ([]Row, error) {
	rows, size := &format.Queue[Row]{Read: o.Next}, 0
	if most < math.MaxInt {
		rows.Paused = o.Waits
	}
	o.Next, o.Waits = rows.Next, rows.Waits
	ahead, err := rows.Peek(func(n int, row *Row) bool {
		size += row.keep() + 16*len(row.Cells)
		return n < most && (size < sampleBytes || most == math.MaxInt)
	})
	return slices.DeleteFunc(slices.Clone(ahead), Row.Blank), err
}

// dropSideNotes leaves out the few cells without a name that an empty column parts from the table.
func (o *Origin) dropSideNotes(request *format.Request, top []Row) {
	counts, filled := map[int]int{}, make([]int, len(top))
	for i, row := range top {
		for j, cell := range row.Cells {
			if cell != "" {
				counts[j]++
				filled[i]++
			}
		}
	}
	usual := slices.Sorted(slices.Values(filled))[len(top)/2]
	header := top[slices.IndexFunc(filled, func(n int) bool { return n >= usual })]
	width, _ := UsualWidth(top)
	if !o.Sheet && slices.ContainsFunc(header.Cells, number.Is) { // without names, a column may only be rare
		return
	}
	edge := header.used()
	for j, count := range counts {
		if count > max(1, len(top)/10) {
			edge = max(edge, j+1)
		}
	}
	for counts[edge] > 0 {
		edge++
	}
	next, noted := o.Next, false
	o.Next = func() (Row, error) {
		row, err := next()
		if err != nil || row.used() <= edge || row.Cells[edge] != "" || !o.Sheet && len(row.Cells) != width {
			return row, err
		}
		if !noted {
			request.Note("left out what stands to the right of the table, from %s in row %d on", wording.Excerpt(Row{Cells: row.Cells[edge:]}.first()), row.Line)
		}
		noted = true
		if clear(row.Cells[edge:]); o.Sheet {
			row.Cells = row.Cells[:edge]
		}
		return row, nil
	}
}

// namesRunDown reports whether the training file's names stand in the first column.
func namesRunDown(expect format.Expect, top []Row) bool {
	found := map[string]bool{}
	for _, row := range top {
		if name := row.Cells[0]; !number.Is(name) && slices.Contains(expect.Columns, name) {
			found[name] = true
		}
	}
	return len(found) > 2 && 2*len(found) > len(top)
}

// transpose reads the whole table, and then gives its columns as rows.
func (o *Origin) transpose(request *format.Request) error {
	rows, err := o.peek(math.MaxInt)
	if err != nil {
		return err
	}
	width, _ := UsualWidth(rows)
	for _, row := range rows {
		if o.Sheet {
			width = max(width, row.used())
		}
	}
	for len(rows) > 1 && width > 2 && (rows[0].used() == 1 || strings.HasPrefix(rows[0].Cells[0], "#") && len(rows[0].Cells) != width) {
		request.Note("left out line %d as a title", rows[0].Line)
		rows = rows[1:]
	}
	if len(rows) > format.MaxColumns {
		return fmt.Errorf("has %d rows to turn into columns, past the limit of %d", len(rows), format.MaxColumns)
	}
	for i, row := range rows {
		if !o.Sheet && i == 0 && len(row.Cells) == width-1 { // R has no name above the rows' names
			rows[0].Cells = slices.Insert(row.Cells, 0, "")
		} else if !o.Sheet && (len(row.Cells) < width || row.used() > width) {
			return request.ErrorAt(row.Line, "the row that starts with %s has %d cells, but most have %d", wording.Excerpt(row.first()), len(row.Cells), width)
		}
	}
	if typed := o.Typed; typed != nil {
		o.Typed = func(line, column int) bool { return typed(rows[column].Line, line-1) }
	}
	column := Row{Cells: make([]string, len(rows))}
	o.Next = func() (Row, error) {
		if column.Line == width {
			return Row{}, io.EOF
		}
		for i, row := range rows {
			column.Cells[i] = row.at(column.Line)
		}
		column.Line++
		return column, request.Context.Err()
	}
	return nil
}
