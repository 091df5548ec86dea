package disk

import (
	"encoding/binary"

	"github.com/strata/strata/dataset"
)

// How a run's block is stored.
const (
	noBlock = iota
	denseBlock
	byteBlock
	sparseBlock
)

// encoder lays out a run of a table's rows.
type encoder []byte

func (e *encoder) integers(values ...int) {
	for _, n := range values {
		*e = binary.AppendUvarint(*e, uint64(n))
	}
}

func (e *encoder) flags(values ...bool) {
	for _, set := range values {
		if *e = append(*e, 0); set {
			(*e)[len(*e)-1] = 1
		}
	}
}

func (e *encoder) text(s string) {
	e.integers(len(s))
	*e = append(*e, s...)
}

func put[T number](e *encoder, values []T) {
	e.integers(len(values))
	*e = append(*e, bytesOf(values)...)
}

// place is where the rows came from, and content what they are.
func (e *encoder) place(t *dataset.Table) {
	e.text(t.Origin)
	put(e, t.Lines)
}

func (e *encoder) content(t *dataset.Table) {
	e.text(t.Target)
	e.flags(t.NoHeader, t.DecimalComma, t.ZeroBased)
	e.integers(len(t.Columns))
	for _, c := range t.Columns {
		e.text(c.Name)
		e.flags(c.Documents)
		put(e, c.Numbers)
		e.integers(len(c.Text))
		for _, cell := range c.Text {
			e.text(cell)
		}
	}
	b := t.Block
	if b == nil {
		e.integers(noBlock)
		return
	}
	switch values := b.Values.(type) {
	case dataset.Sparse:
		e.integers(sparseBlock)
		put(e, values.Start)
		put(e, values.Columns)
		put(e, values.Values)
	case dataset.Bytes:
		e.integers(byteBlock)
		put(e, values.Data)
		put(e, []float32{values.Divisor})
	default:
		e.integers(denseBlock)
		put(e, dataset.Dense(values).Data)
	}
	e.integers(b.Height, b.Width, b.Channels)
	e.flags(b.Sideways)
}

// decoder reads what has passed its checksum, and so checks nothing.
type decoder []byte

func (d *decoder) integer() int {
	n, length := binary.Uvarint(*d)
	*d = (*d)[length:]
	return int(n)
}

func (d *decoder) text() string {
	n := d.integer()
	s := string((*d)[:n])
	*d = (*d)[n:]
	return s
}

func get[T number](d *decoder) []T {
	n := d.integer()
	if n == 0 {
		return nil
	}
	values := make([]T, n)
	*d = (*d)[copy(bytesOf(values), *d):]
	return values
}

// table takes the width of the whole block, which a sparse run may not reach.
func (d *decoder) table(width int) *dataset.Table {
	t := &dataset.Table{Origin: d.text(), Lines: get[int](d), Target: d.text(), NoHeader: d.integer() == 1, DecimalComma: d.integer() == 1, ZeroBased: d.integer() == 1}
	for range d.integer() {
		c := dataset.Column{Name: d.text(), Documents: d.integer() == 1, Numbers: get[float64](d)}
		if n := d.integer(); n > 0 {
			c.Text = make([]string, n)
		}
		for i := range c.Text {
			c.Text[i] = d.text()
		}
		t.Columns = append(t.Columns, c)
	}
	var values dataset.Rows
	switch d.integer() {
	case noBlock:
		return t
	case sparseBlock:
		values = dataset.Sparse{Cols: width, Start: get[int](d), Columns: get[int32](d), Values: get[float32](d)}
	case byteBlock:
		data := get[uint8](d)
		values = dataset.Bytes{Rows: len(data) / width, Cols: width, Data: data, Divisor: get[float32](d)[0]}
	default:
		data := get[float32](d)
		values = dataset.Matrix{Rows: len(data) / width, Cols: width, Data: data}
	}
	t.Block = &dataset.Block{Values: values, Height: d.integer(), Width: d.integer(), Channels: d.integer(), Sideways: d.integer() == 1}
	return t
}
