// Package durable writes files so that a crash leaves the old content or the new, and never a part.
package durable

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

// A file is written as ".NAME.XXXXXXXX.part", with its name cut so that this fits too.
const partFormat = ".%.50s.%08x.part"

var partName = regexp.MustCompile(`(?s)^\..*\.[0-9a-f]{8}\.part$`)

// File is the new content of a file, which takes the old one's place on Commit.
type File struct {
	file *os.File
	path string
	// target is what the file is renamed to, or "" for one that is written in place.
	target string
}

// Create starts to replace the file at path. That keeps its permissions, and a
// link to it stays a link. A device or a pipe cannot be replaced, and is written to.
func Create(path string) (*File, error) {
	f := &File{path: path, target: path}
	old, err := os.Stat(path)
	if err != nil {
		old = nil
	} else if target, err := filepath.EvalSymlinks(path); err == nil {
		f.target = target
	}
	name, flags := filepath.Join(filepath.Dir(f.target), fmt.Sprintf(partFormat, filepath.Base(f.target), rand.Uint32())), os.O_CREATE|os.O_EXCL
	if old != nil && !old.Mode().IsRegular() {
		name, flags, f.target, old = path, 0, "", nil
	}
	if f.file, err = os.OpenFile(name, os.O_WRONLY|flags, 0o666); err != nil {
		return nil, f.named(err)
	}
	if old != nil {
		_ = f.file.Chmod(old.Mode().Perm()) // not every file system has permissions
	}
	return f, nil
}

// Write implements [io.Writer].
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.named(err)
}

// WriteAt implements [io.WriterAt].
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.named(err)
}

// Commit syncs the content to the disk, and gives it the file's name.
func (f *File) Commit() error {
	defer f.Discard()
	if f.target == "" {
		return f.named(f.file.Close())
	}
	if err := cmp.Or(sync(f.file), f.file.Close()); err != nil {
		return f.named(err)
	}
	if err := renamePatiently(f.file.Name(), f.target); err != nil {
		return f.named(err)
	}
	if dir, err := os.Open(filepath.Dir(f.target)); err == nil {
		_, _ = dir.Sync(), dir.Close() // not every system can sync a folder
	}
	return nil
}

// sync does not fail on a file system that cannot sync.
func sync(file *os.File) error {
	if err := file.Sync(); !Unsupported(err) {
		return err
	}
	return nil
}

// Unsupported reports whether a lock or a sync failed because the file system has none, as on some clusters.
func Unsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK) || errors.Is(err, syscall.EINVAL)
}

// rename is a variable for the tests.
var rename = os.Rename

// renamePatiently tries for two seconds. On Windows, and on its shares, a rename
// fails for as long as a virus scanner or a reader has either file open.
func renamePatiently(from, to string) error {
	for pause := time.Millisecond; ; pause *= 2 {
		err := rename(from, to)
		if err == nil || errors.Is(err, os.ErrNotExist) || pause > 1024*time.Millisecond {
			return err
		}
		time.Sleep(pause)
	}
}

// Discard gives up the new content. After Commit it does nothing, so it can be deferred.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}

// Error is a failure of the file system, and not of what makes the content.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return "writing " + e.Path + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// named puts the file's own name in the place of the temporary one.
func (f *File) named(err error) error {
	if err == nil {
		return nil
	}
	return &Error{f.path, cmp.Or(errors.Unwrap(err), err)}
}

// Write replaces the file at path, as [Create] does, by what write produces.
func Write(path string, write func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	buffered := bufio.NewWriterSize(f, 1<<16)
	if err := write(buffered); errors.As(err, new(*Error)) {
		return err
	} else if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return f.Commit()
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
