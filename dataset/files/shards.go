package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
)

// Paths returns the files or folders that [Open] reads for a path, or none for standard input.
func Paths(path string) ([]string, error) {
	addresses, err := match(path)
	if addresses == nil && err == nil {
		addresses = []string{path}
	}
	for i := range addresses {
		addresses[i], _ = splitAddress(addresses[i])
	}
	return slices.DeleteFunc(addresses, func(path string) bool { return path == "-" }), err
}

// match returns the shards of a pattern, or nil for an address that is no pattern.
func match(address string) ([]string, error) {
	path, _ := splitAddress(address)
	if _, err := os.Stat(path); err == nil || path == "-" || !strings.ContainsAny(address, "*?[") {
		return nil, nil
	}
	pattern, part := address, ""
	if colon := strings.LastIndexByte(address, ':'); colon > strings.LastIndexAny(address, `*?]/\`) {
		pattern, part = address[:colon], address[colon:]
	}
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: there is no such file, and as a pattern it is malformed", address)
	}
	// As in a shell, a wildcard passes over hidden files.
	paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path)[0] == '.' && filepath.Base(pattern)[0] != '.' })
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s: no file matches the pattern", address)
	}
	for i := range paths {
		paths[i] += part
	}
	return paths, nil
}

// shard is one of the files that make a table.
type shard struct {
	// path leads to it from the pattern's fixed start, or from the folder that holds all.
	path string
	open func(Options) (*Reader, error)
}

// shards reads one file after another. Only all rows at once span several, so
// that a run's lines are those of the file that it names.
type shards struct {
	request *format.Request
	all     []shard
	at      int
	options Options
	present *Reader
	first   *dataset.Table
}

func (d detector) shards(all []shard) format.Source {
	s := &shards{request: d.request, all: all, options: d.options}
	d.request.OnClose(s.close)
	return s.next
}

func (d detector) pattern(addresses []string) format.Source {
	fixed, _ := filepath.Split(filepath.Clean(d.request.Name[:strings.IndexAny(d.request.Name, "*?[")] + "*"))
	all := make([]shard, len(addresses))
	for i, address := range addresses {
		path := filepath.ToSlash(strings.TrimPrefix(filepath.Clean(address), fixed))
		all[i] = shard{path, func(o Options) (*Reader, error) { return Open(d.request.Context, address, o) }}
	}
	return d.shards(all)
}

func (s *shards) next(rows int) (*dataset.Table, error) {
	if rows < math.MaxInt {
		return s.run(rows)
	}
	var tables []*dataset.Table
	for {
		t, err := s.run(rows)
		if errors.Is(err, io.EOF) && tables != nil {
			break
		} else if err != nil {
			return nil, err
		}
		tables = append(tables, t)
	}
	if len(tables) == 1 {
		return tables[0], nil
	}
	whole, err := dataset.Concat(tables...)
	if err == nil {
		whole.Origin = s.request.Origin()
	}
	return whole, err
}

func (s *shards) run(rows int) (t *dataset.Table, err error) {
	for ; s.at < len(s.all); s.at++ {
		if s.present == nil {
			s.present, err = s.all[s.at].open(s.options)
		}
		if s.present != nil {
			t, err = s.present.Next(rows)
		}
		switch {
		case err == nil && s.first == nil && s.countFromZero(t):
			return s.run(rows)
		case err == nil:
			return t, s.admit(t)
		case errors.Is(err, format.ErrNoRows):
			s.request.Note("left out %s, which holds no rows", s.all[s.at].path)
		case errors.Is(err, io.EOF):
			s.request.Adopt(s.present.Notes())
		default:
			return nil, err
		}
		if err := s.close(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// countFromZero starts again if a later LIBSVM shard has a feature 0, and the first, t, has none.
func (s *shards) countFromZero(t *dataset.Table) bool {
	if t.Block == nil || t.Lines == nil || s.options.ZeroBased != nil || s.options.Expect.file.BlockWidth > 0 {
		return false
	}
	if t.ZeroBased || slices.ContainsFunc(s.all[s.at+1:], func(later shard) bool {
		r, err := later.open(s.options)
		if err != nil {
			return false // It comes again in that shard's turn.
		}
		row, err := r.Next(1)
		return errors.Join(err, r.Close()) == nil && row.ZeroBased
	}) {
		s.options.ZeroBased = new(true)
	}
	return s.options.ZeroBased != nil && !t.ZeroBased && s.close() == nil
}

// admit lets the first shard settle what the others leave open, and adds a column
// for each folder that is named as Hive names a partition, such as region=north.
func (s *shards) admit(t *dataset.Table) error {
	sparse := false // later sparse shards may have more features
	if t.Block != nil {
		_, sparse = t.Block.Values.(dataset.Sparse)
	}
	if expect := s.options.Expect.file; s.first == nil && !sparse && expect.BlockWidth == 0 && len(expect.Columns) == 0 {
		s.options.Expect = Expecting(t, s.options)
	}
	for folder := range strings.SplitSeq(path.Dir(s.all[s.at].path), "/") {
		name, value, ok := strings.Cut(folder, "=")
		if name = unescape(name); !ok || name == "" || slices.Contains(t.Names(), name) {
			continue
		}
		column := cells.NewColumns(s.request, 1)[0]
		for value, left := unescape(strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__")), t.Len(); left > 0; left-- {
			column.AddText(value)
		}
		t.Columns = append(t.Columns, column.Take(name))
	}
	s.first = cmp.Or(s.first, t)
	return t.CheckLike(s.first)
}

func unescape(name string) string {
	plain, _ := url.PathUnescape(name)
	return cmp.Or(plain, name)
}

func (s *shards) close() error {
	if s.present == nil {
		return nil
	}
	defer func() { s.present = nil }()
	return s.present.Close()
}
