package run

import (
	"encoding/json"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/spec"
)

// readingKey is where a model's metadata says how its training file was read.
const readingKey = "reading"

// reading holds what carries over from the training file to others. Keys such
// as skip and delimiter describe that one file, and would misread the next.
type reading struct {
	Expect       files.Expect `json:"expect"`
	MissingCells []string     `json:"missing_cells,omitempty"`
}

func rememberReading(m *models.Model, d spec.Data, training *dataset.Table) {
	text, _ := json.Marshal(reading{files.Expecting(training), d.MissingCells}) // strings and numbers cannot fail
	m.Metadata[readingKey] = string(text)
}

// ReadOptions completes the options for reading a file that a model is applied
// to, by what the model knows of its training file.
func ReadOptions(m *models.Model, o files.Options) (files.Options, error) {
	text, ok := m.Metadata[readingKey]
	if !ok {
		return o, nil
	}
	var stored reading
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return o, fmt.Errorf("the model's record of its training file: %w", err)
	}
	if o.Expect = stored.Expect; o.MissingCells == nil {
		o.MissingCells = stored.MissingCells
	}
	return o, nil
}
