// Package durable writes files so that a crash leaves the old content or the new, and never a part.
package durable

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const partSuffix = ".part"

// Write replaces the file at path by what write produces, and syncs it to the disk.
func Write(path string, write func(io.Writer) error) error {
	part := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%08x%s", filepath.Base(path), rand.Uint32(), partSuffix))
	if err := writeThenRename(part, path, write); err != nil {
		_ = os.Remove(part)
		if cause := (*fs.PathError)(nil); errors.As(err, &cause) && cause.Path == part {
			err = cause.Err // the temporary name would only confuse
		}
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close() // not every system can sync a folder
	}
	return nil
}

func writeThenRename(part, path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	for _, step := range []func() error{func() error { return write(buffered) }, buffered.Flush, file.Sync} {
		if err := step(); err != nil {
			_ = file.Close()
			return err
		}
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(part, path)
}

// WriteBytes is [Write] for content in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Sweep removes what killed processes left unfinished in a folder that nobody else writes to.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") && strings.HasSuffix(entry.Name(), partSuffix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
