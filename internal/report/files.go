package report

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/strata/strata/internal/report/figure"
)

// SaveFigure writes one figure in each of its formats, adding their extensions to path.
func SaveFigure(path string, f figure.Figure) error {
	files, err := f.Render()
	if err != nil {
		return fmt.Errorf("drawing %s: %w", path, err)
	}
	return saveFiles(path, files)
}

func saveFiles(path string, files figure.Files) error {
	for extension, content := range files {
		if err := replaceFile(path+extension, content); err != nil {
			return err
		}
	}
	return nil
}

// replaceFile writes beside the file and renames, so that no reader sees half of it.
func replaceFile(path string, content []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	draft := filepath.Join(dir, "."+rand.Text())
	err := os.WriteFile(draft, content, 0o666)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		if left := os.Remove(draft); !errors.Is(left, os.ErrNotExist) {
			err = errors.Join(err, left)
		}
	}
	return err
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
