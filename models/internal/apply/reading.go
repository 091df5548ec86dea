package apply

import (
	"encoding/json"
	"fmt"

	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/models"
)

// ReadingKey is where a model's metadata describes its training file.
const ReadingKey = "reading"

// Expecting returns that description, by which new rows are read in the same way.
func Expecting(m *models.Model) (e files.Expect, err error) {
	if text, ok := m.Metadata[ReadingKey]; ok {
		if err := json.Unmarshal([]byte(text), &e); err != nil {
			return e, fmt.Errorf("the model's record of its training file: %w", err)
		}
	}
	return e, nil
}
