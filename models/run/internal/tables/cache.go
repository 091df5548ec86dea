package tables

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/strata/strata/dataset/disk"
	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/internal/version"
	"github.com/strata/strata/models/spec"
)

// Cache gives each path one folder, so that a changed file replaces its old cache.
func Cache(s *spec.Spec, path string) (disk.Cache, error) {
	root := s.Data.Cache
	if root == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return disk.Cache{}, s.Errorf("data.cache", "streaming needs a folder for its cache; name one with data.cache (%v)", err)
		}
		root = filepath.Join(dir, "strata", "streams")
	}
	absolute, err := filepath.Abs(path)
	return disk.Cache{Dir: filepath.Join(root, Stamp(absolute))}, err
}

// Stamp returns a short hash of plain data.
func Stamp(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // plain data cannot fail
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// Program is a part of each entry's stamp, since another version may read or encode in another way.
func Program() string { return runtime.GOARCH + version.Current() }

// stampFiles returns the bytes behind a path, and a stamp of its files' names,
// sizes and times, also behind links. A pipe has the size -1, and is new each time.
func stampFiles(path string, o files.Options) (size int64, stamp string, err error) {
	paths, err := files.Paths(path)
	if stamp = Stamp(Program(), o, o.Expect); len(paths) == 0 {
		return -1, rand.Text(), err
	}
	var visit func(path string, above []string)
	visit = func(path string, above []string) {
		absolute, _ := filepath.Abs(path)
		target, _ := filepath.EvalSymlinks(absolute)
		info, err := os.Stat(target)
		switch {
		case err != nil, slices.Contains(above, target): // the reader reports what matters
		case info.IsDir():
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				visit(filepath.Join(path, entry.Name()), append(above, target))
			}
		default:
			size, stamp = size+info.Size(), Stamp(stamp, absolute, target, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return -1, rand.Text(), err
		}
		visit(root, nil)
	}
	return size, stamp, nil
}
