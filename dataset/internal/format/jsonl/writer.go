package jsonl

import (
	"encoding/json"
	"io"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/naming"
)

// Writer writes each row as an object.
type Writer struct {
	to   io.Writer
	keys [][]byte
}

// NewWriter returns a writer that leaves nothing unwritten between runs.
func NewWriter(w io.Writer) *Writer { return &Writer{to: w} }

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text) // a string cannot fail
	return encoded
}

// Write writes a run of rows.
func (w *Writer) Write(names []string, t *dataset.Table) error {
	if w.keys == nil {
		for _, name := range naming.Unique(names) {
			w.keys = append(w.keys, append(quoted(name), ':'))
		}
	}
	var text []byte
	numeric := format.Numeric(t)
	for cells := range format.Cells(t, false) {
		text = append(text, '{')
		for j, cell := range cells {
			switch text = append(text, w.keys[j]...); {
			case cell == "":
				text = append(text, "null"...)
			case numeric[j]:
				text = append(text, cell...)
			default:
				text = append(text, quoted(cell)...)
			}
			text = append(text, ',')
		}
		text = append(text[:len(text)-1], "}\n"...)
	}
	_, err := w.to.Write(text)
	return err
}

// End has nothing left to do.
func (w *Writer) End() error { return nil }
