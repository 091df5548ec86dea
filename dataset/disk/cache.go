// Package disk keeps rows that do not fit in memory in binary files.
//
// A [Table] is a file's content as it was parsed, to pass over and to split. A
// [Set] is preprocessed rows, which it serves as a [dataset.Source] in shuffled
// blocks. A [Cache] makes each once, and finds it again. Its files are no
// format to keep data in: another version of this package may make them anew.
package disk

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"github.com/gofrs/flock"

	"github.com/strata/strata/internal/durable"
)

// Cache is a folder of named entries. Each has a stamp that stands for all that
// it was made from, and is made again when another stamp is asked for. An entry
// appears whole or not at all, and processes may share the folder.
type Cache struct{ Dir string }

// An entry is its pieces, then its index as one more, then that one's length.
// A piece ends in its checksum. Numbers are in the machine's own byte order.
const (
	version       = "3"
	checksumBytes = 4
	lengthBytes   = 8
)

var (
	native     = binary.NativeEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// index describes an entry.
type index struct {
	Version, Stamp string
	Notes          []string
	Rows           int
	// Starts holds the offset of each piece, and then the end of the last.
	Starts []int64

	// Digest and Width are a table's.
	Digest string
	Width  int
	// Fields, Widths and BlockRows are a set's.
	Fields    []string
	Widths    []int
	BlockRows int
}

type entry struct {
	index
	file *os.File
}

// entryWriter adds pieces to an entry.
type entryWriter struct {
	index
	ctx context.Context
	to  io.Writer
}

func (w *entryWriter) piece(content []byte) error {
	content = native.AppendUint32(content, crc32.Checksum(content, castagnoli))
	w.Starts = append(w.Starts, w.Starts[len(w.Starts)-1]+int64(len(content)))
	if _, err := w.to.Write(content); err != nil {
		return &Error{err}
	}
	return w.ctx.Err()
}

func (w *entryWriter) finish() error {
	var text bytes.Buffer
	if err := gob.NewEncoder(&text).Encode(w.index); err != nil {
		return err
	}
	if err := w.piece(text.Bytes()); err != nil {
		return err
	}
	_, err := w.to.Write(native.AppendUint64(nil, uint64(text.Len()+checksumBytes)))
	return err
}

// Error is a failure of the cache's own files, and not of the rows that go into them.
type Error struct{ Err error }

// Error implements the error interface.
func (e *Error) Error() string { return "the cache on disk: " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func (c Cache) entry(ctx context.Context, name, stamp string, fill func(*entryWriter) error) (*entry, error) {
	path := filepath.Join(c.Dir, name)
	if e, err := openEntry(path, stamp); err == nil {
		return e, nil
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil { // the rows may be private
		return nil, &Error{err}
	}
	lock := flock.New(filepath.Join(c.Dir, ".lock"))
	held, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	if err != nil && !durable.Unsupported(err) { // without locks, processes only repeat each other's work
		return nil, &Error{err}
	}
	defer func() { _ = lock.Unlock() }()
	if e, err := openEntry(path, stamp); err == nil { // another process has made it
		return e, nil
	}
	if held {
		durable.Sweep(c.Dir)
	}
	_ = os.Remove(path) // to make room
	var refused error
	err = durable.Write(path, func(to io.Writer) error {
		w := &entryWriter{index{Version: version, Stamp: stamp, Starts: []int64{0}}, ctx, to}
		if refused = fill(w); refused == nil && w.Rows == 0 {
			refused = errors.New("there are no rows")
		}
		if refused != nil {
			return refused
		}
		return w.finish()
	})
	if refused != nil {
		return nil, refused
	} else if err != nil {
		return nil, &Error{err}
	}
	return openEntry(path, stamp)
}

func openEntry(path, stamp string) (*entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, &Error{err}
	}
	e := &entry{file: file}
	if err = e.readIndex(); err == nil && (e.Version != version || e.Stamp != stamp) {
		err = e.damaged()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return e, nil
}

func (e *entry) readIndex() error {
	size, err := e.file.Seek(0, io.SeekEnd)
	if err != nil || size < lengthBytes {
		return e.damaged()
	}
	end := size - lengthBytes
	length, err := e.read(end, size)
	if err != nil || native.Uint64(length) > uint64(min(end, 1<<30)) {
		return e.damaged()
	}
	text, err := e.checked(end-int64(native.Uint64(length)), end)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(text)).Decode(&e.index)
}

func (e *entry) pieces() int { return len(e.Starts) - 1 }

func (e *entry) piece(i int) ([]byte, error) { return e.checked(e.Starts[i], e.Starts[i+1]) }

func (e *entry) checked(start, end int64) ([]byte, error) {
	content, err := e.read(start, end)
	if err != nil {
		return nil, err
	}
	n := len(content) - checksumBytes
	if n < 0 || crc32.Checksum(content[:n], castagnoli) != native.Uint32(content[n:]) {
		return nil, e.damaged()
	}
	return content[:n], nil
}

func (e *entry) read(start, end int64) ([]byte, error) {
	content := make([]byte, end-start)
	if _, err := e.file.ReadAt(content, start); errors.Is(err, io.EOF) {
		return nil, e.damaged()
	} else if err != nil {
		return nil, &Error{err}
	}
	return content, nil
}

func (e *entry) damaged() error {
	return &Error{fmt.Errorf("%s is damaged; remove it, and it is made again", e.file.Name())}
}

type number interface {
	uint8 | int32 | uint32 | int | float32 | float64
}

// bytesOf returns the storage of some numbers.
func bytesOf[T number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}
