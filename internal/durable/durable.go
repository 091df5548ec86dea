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
	"regexp"
)

// A file is written as ".NAME.XXXXXXXX.part", with its name cut so that this fits too.
const partFormat = ".%.50s.%08x.part"

var partName = regexp.MustCompile(`(?s)^\..*\.[0-9a-f]{8}\.part$`)

// Write replaces the file at path by what write produces, and syncs it to the
// disk. The file keeps its permissions, and a link to it stays a link. A device
// or a pipe cannot be replaced, and is written to.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func replace(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err != nil {
		old = nil
	} else if !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err == nil {
			err = fill(file, write)
		}
		return withoutName(err, path)
	} else if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	part := filepath.Join(filepath.Dir(path), fmt.Sprintf(partFormat, filepath.Base(path), rand.Uint32()))
	file, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return withoutName(err, part)
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has permissions
	}
	if err = fill(file, write, file.Sync); err == nil {
		err = os.Rename(part, path)
	}
	if err != nil {
		_ = os.Remove(part)
		return withoutName(err, part)
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close() // not every system can sync a folder
	}
	return nil
}

// fill writes to the file, takes the further steps, and closes it.
func fill(file *os.File, write func(io.Writer) error, further ...func() error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	for _, step := range append([]func() error{func() error { return write(buffered) }, buffered.Flush}, further...) {
		if err := step(); err != nil {
			_ = file.Close()
			return err
		}
	}
	return file.Close()
}

// withoutName drops from an error a name that would only confuse.
func withoutName(err error, name string) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == name {
		return cause.Err
	}
	if cause, ok := errors.AsType[*os.LinkError](err); ok && cause.Old == name {
		return cause.Err
	}
	return err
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
		if partName.MatchString(entry.Name()) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
