package models

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"

	"github.com/strata/strata/internal/safetensors"
)

// container is one of our kinds of safetensors file.
type container struct {
	format, noun string
	version      int // the newest, which is the one written
}

var (
	modelFile      = container{"strata-model", "model", 1}
	checkpointFile = container{"strata-checkpoint", "checkpoint", 1}
)

func (c container) write(w io.Writer, f safetensors.File) error {
	f.Metadata["format"], f.Metadata["version"] = c.format, strconv.Itoa(c.version)
	sum, err := checksum(f)
	if err != nil {
		return err
	}
	f.Metadata["sha256"] = sum
	return f.Write(w)
}

func (c container) read(r io.Reader) (safetensors.File, error) {
	f, err := safetensors.Read(r)
	if err != nil {
		return f, err
	}
	if f.Metadata["format"] != c.format {
		return f, fmt.Errorf("this safetensors file is not a Strata %s: its format is %q", c.noun, f.Metadata["format"])
	}
	switch version, err := strconv.Atoi(f.Metadata["version"]); {
	case err != nil || version < 1:
		return f, fmt.Errorf("the %s's format version %q is not a version", c.noun, f.Metadata["version"])
	case version > c.version:
		return f, fmt.Errorf("the %s has the format version %d, but this program reads up to %d; upgrade Strata", c.noun, version, c.version)
	}
	sum, err := checksum(f)
	if err == nil && sum != f.Metadata["sha256"] {
		err = errors.New("the checksum does not match: the file was damaged or altered")
	}
	return f, err
}

// checksum hashes the file as we would write it without the checksum.
func checksum(f safetensors.File) (string, error) {
	f.Metadata = maps.Clone(f.Metadata)
	delete(f.Metadata, "sha256")
	hash := sha256.New()
	err := f.Write(hash)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
