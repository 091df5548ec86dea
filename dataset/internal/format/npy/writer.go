package npy

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/strata/strata/dataset"
)

// writtenHeaderBytes leaves room for any shape, which is known only at the end.
const writtenHeaderBytes = 128

// Writer writes tables as one matrix.
type Writer struct {
	file       io.WriterAt
	out        *bufio.Writer
	rows, cols int
	double     bool
}

// NewWriter returns a writer to an empty file.
func NewWriter(file io.WriterAt) *Writer {
	return &Writer{file: file, out: bufio.NewWriter(io.NewOffsetWriter(file, writtenHeaderBytes))}
}

// Write writes a run of rows. Named columns may hold identifiers that float32 would round.
func (w *Writer) Write(names []string, t *dataset.Table) error {
	w.cols, w.double = len(names), len(t.Columns) > 0
	block := make([]float32, w.cols-len(t.Columns))
	var row []byte
	for i := range t.Len() {
		row = row[:0]
		for _, column := range t.Columns {
			if column.Numbers == nil {
				return fmt.Errorf("column %q holds text, and npy holds only numbers; write a .csv file", column.Name)
			}
			if column.Text != nil && rounds(column.Numbers[i], column.Text[i]) {
				return fmt.Errorf("column %q holds %s, which npy would round; write a .csv file", column.Name, column.Text[i])
			}
			row = w.appendValue(row, column.Numbers[i])
		}
		if t.Block != nil {
			t.Block.Values.ReadRow(i, block)
		}
		for _, value := range block {
			row = w.appendValue(row, float64(value))
		}
		if _, err := w.out.Write(row); err != nil {
			return err
		}
	}
	w.rows += t.Len()
	return nil
}

// rounds reports whether a cell is a whole number with more digits than its value keeps.
func rounds(value float64, cell string) bool {
	return math.Abs(value) >= 1<<53 && strings.Trim(cell, "-0123456789") == "" && strconv.FormatFloat(value, 'f', 0, 64) != strings.TrimLeft(cell, "0")
}

func (w *Writer) appendValue(row []byte, value float64) []byte {
	if w.double {
		return binary.LittleEndian.AppendUint64(row, math.Float64bits(value))
	}
	return binary.LittleEndian.AppendUint32(row, math.Float32bits(float32(value)))
}

// End writes the header.
func (w *Writer) End() error {
	if err := w.out.Flush(); err != nil {
		return err
	}
	descr := "<f4"
	if w.double {
		descr = "<f8"
	}
	const length = writtenHeaderBytes - len(magic) - 4
	header := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(length))
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", descr, w.rows, w.cols)
	_, err := w.file.WriteAt(fmt.Appendf(header, "%-*s\n", length-1, fields), 0)
	return err
}
