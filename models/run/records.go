package run

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/trainers"
)

// ReadSpec returns the spec of the run in a folder.
func ReadSpec(dir string) (*spec.Spec, error) {
	path := filepath.Join(dir, specFile)
	text, err := os.ReadFile(path)
	if isAbsent(err) {
		err = fmt.Errorf("%s is not a run's folder: it has no %s", dir, specFile)
	}
	if err != nil {
		return nil, inputError(err)
	}
	s, err := spec.Parse(path, text)
	return s, inputError(err)
}

// ReadEpochs returns the epochs that the run in a folder has finished so far.
func ReadEpochs(dir string) ([]trainers.Epoch, error) {
	path := filepath.Join(dir, metricsFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var epochs []trainers.Epoch
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) { // the rest is being written
		var e trainers.Epoch
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(epochs)+1, err)
		}
		epochs = append(epochs, e)
	}
	return epochs, nil
}

// ReadSummary returns the summary of the finished run in a folder. For an
// unfinished run, the error is [fs.ErrNotExist].
func ReadSummary(dir string) (*Summary, error) {
	s := new(Summary)
	if err := readJSON(filepath.Join(dir, summaryFile), s); err != nil {
		return nil, err
	}
	return s, nil
}

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
