package known

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
)

// local is a data set that is not downloaded: the user puts its files in its folder.
type local struct {
	folder string
	// from says where the files are to be had.
	from string
}

// find returns the path of the first of a file's names that exists.
func (l local) find(o Options, names ...string) (string, error) {
	dir, err := o.folder(l.folder)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, err
		}
	}
	return "", fmt.Errorf("%s is missing, and Strata does not download it; get it from %s and put it in %s, or set STRATA_DATA to a folder that holds %s",
		names[0], l.from, dir, filepath.Join(l.folder, names[0]))
}

// read reads a file, or a part of it that is addressed as "name:part".
func (l local) read(ctx context.Context, o Options, address string, how files.Options) (*dataset.Table, error) {
	name, _, _ := strings.Cut(address, ":")
	path, err := l.find(o, name)
	if err != nil {
		return nil, err
	}
	return files.Read(ctx, path+address[len(name):], how)
}

// cut returns a table's first n rows, and the rest.
func cut(t *dataset.Table, n int) (first, rest *dataset.Table) {
	indices := make([]int, t.Len())
	for i := range indices {
		indices[i] = i
	}
	return t.Select(indices[:n]), t.Select(indices[n:])
}
