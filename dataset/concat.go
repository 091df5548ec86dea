package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Concat copies the rows of tables with the same columns into one, which is
// otherwise like the first. Sparse blocks may differ in width.
func Concat(tables ...*Table) (*Table, error) {
	if len(tables) == 0 {
		return nil, errors.New("there are no tables to join")
	}
	whole := *tables[0]
	whole.Lines, whole.Columns = nil, slices.Clone(whole.Columns)
	numbered := true
	var blocks []Rows
	for _, t := range tables {
		if err := t.Follows(tables[0]); err != nil {
			return nil, err
		}
		numbered = numbered && t.Lines != nil && t.Origin == whole.Origin
		whole.Lines = append(whole.Lines, t.Lines...)
		if t.Block != nil {
			blocks = append(blocks, t.Block.Values)
		}
	}
	if !numbered {
		whole.Lines = nil
	}
	for j := range whole.Columns {
		whole.Columns[j].Text, whole.Columns[j].Numbers = concatCells(tables, j)
	}
	if whole.Block != nil {
		block := *whole.Block
		block.Values, whole.Block = concatRows(blocks), &block
	}
	return &whole, nil
}

// Follows returns an error unless the table's rows can go below those of another.
func (t *Table) Follows(first *Table) error {
	var problem string
	switch {
	case !slices.Equal(t.names(), first.names()):
		problem = fmt.Sprintf("the columns %.200s, and not %.200s", fmt.Sprintf("%q", t.names()), fmt.Sprintf("%q", first.names()))
	case t.blockShape() != first.blockShape():
		problem = t.blockShape() + ", and not " + first.blockShape()
	case t.DecimalComma != first.DecimalComma:
		problem = "another decimal mark"
	case t.ZeroBased != first.ZeroBased:
		problem = "features numbered from another start"
	default:
		return nil
	}
	return fmt.Errorf("%s cannot be joined to %s: it has %s", t.Origin, first.Origin, problem)
}

func (t *Table) names() []string {
	names := make([]string, len(t.Columns))
	for j, c := range t.Columns {
		names[j] = c.Name
	}
	return names
}

func (t *Table) blockShape() string {
	b := t.Block
	if b == nil {
		return "no array"
	}
	if _, sparse := b.Values.(Sparse); sparse {
		return "sparse rows"
	}
	if b.Height > 0 {
		return fmt.Sprintf("images of %d x %d x %d", b.Height, b.Width, b.Channels)
	}
	_, cols := b.Values.Dims()
	return fmt.Sprintf("rows of %d values", cols)
}

func concatCells(tables []*Table, j int) (text []string, numbers []float64) {
	rows, anyText, allNumbers := 0, false, true
	for _, t := range tables {
		rows, anyText, allNumbers = rows+t.Len(), anyText || t.Columns[j].Text != nil, allNumbers && t.Columns[j].Numbers != nil
	}
	if allNumbers {
		numbers = make([]float64, 0, rows)
	}
	if anyText {
		text = make([]string, 0, rows)
	}
	for _, t := range tables {
		c := t.Columns[j]
		if allNumbers {
			numbers = append(numbers, c.Numbers...)
		}
		if text = append(text, c.Text...); !anyText || c.Text != nil {
			continue
		}
		for _, x := range c.Numbers {
			if text = append(text, ""); !math.IsNaN(x) {
				text[len(text)-1] = strconv.FormatFloat(x, 'f', -1, 64)
			}
		}
	}
	return text, numbers
}

// concatRows keeps sparse rows sparse, and bytes bytes where all are.
func concatRows(parts []Rows) Rows {
	rows, cols, entries := 0, 0, 0
	first, allBytes := parts[0].(Bytes)
	for _, part := range parts {
		r, c := part.Dims()
		b, isBytes := part.(Bytes)
		s, _ := part.(Sparse)
		rows, cols, entries, allBytes = rows+r, max(cols, c), entries+len(s.Values), allBytes && isBytes && b.Divisor == first.Divisor
	}
	if _, sparse := parts[0].(Sparse); sparse {
		all := Sparse{Cols: cols, Start: make([]int, 1, rows+1), Columns: make([]int32, 0, entries), Values: make([]float32, 0, entries)}
		for _, part := range parts {
			s := part.(Sparse)
			for i := 1; i < len(s.Start); i++ {
				all.Columns, all.Values = append(all.Columns, s.Columns[s.Start[i-1]:s.Start[i]]...), append(all.Values, s.Values[s.Start[i-1]:s.Start[i]]...)
				all.Start = append(all.Start, len(all.Values))
			}
		}
		return all
	}
	if allBytes {
		all := Bytes{Rows: rows, Cols: cols, Data: make([]uint8, 0, rows*cols), Divisor: first.Divisor}
		for _, part := range parts {
			all.Data = append(all.Data, part.(Bytes).Data...)
		}
		return all
	}
	all, at := NewMatrix(rows, cols), 0
	for _, part := range parts {
		n, _ := part.Dims()
		for i := range n {
			part.ReadRow(i, all.Row(at+i))
		}
		at += n
	}
	return all
}
