package models

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"strconv"
	"strings"

	"github.com/strata/strata/internal/safetensors"
)

// container is one of our kinds of safetensors file.
type container struct {
	format, noun string
	version      int // the newest, which is the one written
}

var (
	modelFile      = container{"strata-model", "model", 2}
	checkpointFile = container{"strata-checkpoint", "checkpoint", 1}
)

func (c container) write(w io.Writer, f safetensors.File) error {
	f.Metadata["format"], f.Metadata["version"], f.Metadata["sha256"] = c.format, strconv.Itoa(c.version), blankSum
	var sum checksum
	if err := f.Write(&sum); err != nil {
		return err
	}
	f.Metadata["sha256"] = sum.String()
	return f.Write(w)
}

func (c container) read(r io.Reader) (safetensors.File, error) {
	var sum checksum
	f, err := safetensors.Read(io.TeeReader(r, &sum))
	if errors.Is(err, safetensors.ErrFormat) {
		return f, fmt.Errorf("this is not a Strata %s: it is %w", c.noun, err)
	} else if err != nil && f.Metadata == nil {
		return f, err
	}
	// Another format or a newer version explains whatever else went wrong.
	if err := c.checkFormat(f.Metadata); err != nil {
		return f, err
	}
	if err == nil && sum.String() != f.Metadata["sha256"] {
		err = errors.New("the checksum does not match: the file was damaged or altered")
	}
	return f, err
}

func (c container) checkFormat(metadata map[string]string) error {
	if metadata["format"] != c.format {
		return fmt.Errorf("this safetensors file is not a Strata %s: its format is %.40q", c.noun, metadata["format"])
	}
	switch version, err := strconv.Atoi(metadata["version"]); {
	case err != nil || version < 1:
		return fmt.Errorf("the %s's format version %.40q is not a version", c.noun, metadata["version"])
	case version > c.version:
		return fmt.Errorf("the %s has the format version %d, but this program reads up to %d; upgrade Strata", c.noun, version, c.version)
	}
	return nil
}

var blankSum = strings.Repeat("0", 2*sha256.Size)

// checksum is the SHA-256 of a file's bytes, with zeros for its own digits. It
// holds the header back until that is whole.
type checksum struct {
	header []byte
	hash   hash.Hash
}

func (c *checksum) Write(p []byte) (int, error) {
	if c.hash != nil {
		return c.hash.Write(p)
	}
	c.header = append(c.header, p...)
	if len(c.header) < 8 || uint64(len(c.header)-8) < binary.LittleEndian.Uint64(c.header) {
		return len(p), nil
	}
	// The comma keeps this from matching inside a JSON string.
	if _, digits, found := bytes.Cut(c.header, []byte(`,"sha256":"`)); found {
		copy(digits, blankSum)
	}
	c.hash = sha256.New()
	c.hash.Write(c.header)
	c.header = nil
	return len(p), nil
}

// String may be called once a whole file has been written.
func (c *checksum) String() string { return fmt.Sprintf("%x", c.hash.Sum(nil)) }
