package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/strata/strata/internal/durable"
)

// writeFile also makes the file's folder.
func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return durable.WriteBytes(path, content)
}

// fileName makes a name that is safe on every system and in LaTeX, and not yet taken.
func fileName(name string, taken map[string]bool) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	stem := strings.Join(words, "-")
	if stem = stem[:min(len(stem), 60)]; stem == "" {
		stem = "figure"
	}
	name = stem
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	taken[name] = true
	return name
}
