package durable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func oldFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "file")
	succeed(t, WriteBytes(path, []byte("old")))
	return path
}

// expectAlone checks a file's content, and that its folder holds nothing else.
func expectAlone(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); err != nil || string(got) != want || len(entries) != 1 {
		t.Errorf("got %.20q and %v among %v, want only %q", got, err, entries, want)
	}
}

func expectCause(t *testing.T, err, cause error, path string) {
	t.Helper()
	if !errors.Is(err, cause) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), ".part") {
		t.Errorf("got %v, want %v with the name %s alone", err, cause, path)
	}
}

func TestOldContentStaysUntilTheNewIsWhole(t *testing.T) {
	path, content := oldFile(t), strings.Repeat("new", 1<<16)
	succeed(t, Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		if got, _ := os.ReadFile(path); string(got) != "old" {
			t.Errorf("while writing, the file holds %.20q", got)
		}
		return err
	}))
	expectAlone(t, path, content)
}

func TestFailingWriter(t *testing.T) {
	path := oldFile(t)
	expectCause(t, Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<17))
		return io.ErrNoProgress
	}), io.ErrNoProgress, path)
	expectAlone(t, path, "old")
}

func TestOddPaths(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "missing", "file")
	expectCause(t, WriteBytes(missing, nil), fs.ErrNotExist, missing)
	if WriteBytes(dir, nil) == nil {
		t.Error("a folder was replaced")
	}
	long := filepath.Join(dir, strings.Repeat("n", 255))
	succeed(t, WriteBytes(long, []byte("new")))
	expectAlone(t, long, "new")
}

func TestSweepRemovesOnlyOurLeftovers(t *testing.T) {
	dir := t.TempDir()
	theirs := filepath.Join(dir, ".download.part")
	succeed(t, WriteBytes(theirs, []byte("theirs")))
	var leftovers []string
	succeed(t, Write(filepath.Join(dir, "file"), func(io.Writer) (err error) {
		leftovers, err = filepath.Glob(filepath.Join(dir, ".file*"))
		return err
	}))
	if len(leftovers) != 1 {
		t.Fatalf("got the temporary files %v", leftovers)
	}
	succeed(t, os.Rename(filepath.Join(dir, "file"), leftovers[0]))
	Sweep(dir)
	expectAlone(t, theirs, "theirs")
}

func TestRenameIsTriedAgain(t *testing.T) {
	path, refusals := oldFile(t), 3
	defer func() { rename = os.Rename }()
	rename = func(from, to string) error {
		if refusals--; refusals >= 0 {
			return fs.ErrPermission
		}
		return os.Rename(from, to)
	}
	succeed(t, WriteBytes(path, []byte("new")))
	expectAlone(t, path, "new")
}

// Lustre without its flock option gives ENOSYS, and NFS without its lock daemon ENOLCK.
func TestMissingLocksAreToldFromFailures(t *testing.T) {
	for errno, want := range map[syscall.Errno]bool{syscall.ENOSYS: true, syscall.ENOLCK: true, syscall.EOPNOTSUPP: true, syscall.EACCES: false, syscall.EIO: false} {
		if got := Unsupported(&fs.PathError{Op: "flock", Err: errno}); got != want {
			t.Errorf("%v: got %t", errno, got)
		}
	}
}
