//go:build linux || darwin

package durable

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// A limit on the size of files fails a write part of the way, as a full disk does.
func TestFullDisk(t *testing.T) {
	path := oldFile(t)
	var limit syscall.Rlimit
	succeed(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	const room = 1 << 20 // the limit also holds for the test's own log
	succeed(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}))
	atOnce := WriteBytes(path, make([]byte, 2*room))
	atTheFlush := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, room))
		_, err := w.Write([]byte{1})
		return err
	})
	succeed(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	expectCause(t, atOnce, syscall.EFBIG, path)
	expectCause(t, atTheFlush, syscall.EFBIG, path)
	expectAlone(t, path, "old")
}

func TestReadOnlyFolder(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root writes to any folder")
	}
	path := oldFile(t)
	succeed(t, os.Chmod(filepath.Dir(path), 0o500))
	err := WriteBytes(path, []byte("new"))
	succeed(t, os.Chmod(filepath.Dir(path), 0o700))
	expectCause(t, err, fs.ErrPermission, path)
	expectAlone(t, path, "old")
}

func TestLinkAndPermissionsAreKept(t *testing.T) {
	path, link := oldFile(t), filepath.Join(t.TempDir(), "link")
	succeed(t, os.Chmod(path, 0o600))
	succeed(t, os.Symlink(path, link))
	succeed(t, WriteBytes(link, []byte("new")))
	expectAlone(t, path, "new")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v and %v", info, err)
	}
}

func TestPipeIsWrittenTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	succeed(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	succeed(t, err)
	defer func() { _ = reader.Close() }()
	succeed(t, WriteBytes(path, []byte("new")))
	got := make([]byte, 3)
	if _, err := reader.Read(got); err != nil || string(got) != "new" {
		t.Errorf("got %q and %v", got, err)
	}
}
