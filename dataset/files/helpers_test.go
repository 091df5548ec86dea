package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
)

const fixtures = "../../testdata/formats/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture(name string) string { return string(must(os.ReadFile(fixtures + name))) }

// rowsOf writes each row as its block's values, then its columns' cells: text in
// quotes, and numbers without.
func rowsOf(t *dataset.Table) []string {
	rows := make([]string, t.Len())
	for i := range rows {
		var cells []string
		if t.Block != nil {
			_, width := t.Block.Values.Dims()
			values := make([]float32, width)
			t.Block.Values.ReadRow(i, values)
			cells = append(cells, strings.Trim(fmt.Sprint(values), "[]"))
		}
		for _, c := range t.Columns {
			switch {
			case c.Numbers != nil && math.IsNaN(c.Numbers[i]), c.Numbers == nil && c.Text[i] == "":
				cells = append(cells, "NA")
			case c.Numbers != nil:
				cells = append(cells, strconv.FormatFloat(c.Numbers[i], 'f', -1, 64))
			default:
				cells = append(cells, "'"+c.Text[i]+"'")
			}
		}
		rows[i] = strings.Join(cells, " ")
	}
	return rows
}

// show writes the columns' names, with a star after the target, and the rows.
func show(t *dataset.Table) string {
	var names []string
	for _, c := range t.Columns {
		if names = append(names, c.Name); c.Name == t.Target {
			names[len(names)-1] += "*"
		}
	}
	return strings.TrimPrefix(strings.Join(names, " ")+": "+strings.Join(rowsOf(t), " / "), ": ")
}

// pipe hides everything but Read.
func pipe(content string) io.Reader { return struct{ io.Reader }{strings.NewReader(content)} }

func readText(t testing.TB, content string, o Options) (*dataset.Table, error) {
	t.Helper()
	r, err := NewReader(t.Context(), pipe(content), "in", o)
	if err != nil {
		return nil, err
	}
	table, err := r.ReadAll()
	return table, errors.Join(err, r.Close())
}

// check compares a table with want, or an error with what follows "error: " in it.
func check(t *testing.T, table *dataset.Table, err error, want string) {
	t.Helper()
	message, refused := strings.CutPrefix(want, "error: ")
	switch {
	case err != nil && (!refused || !strings.Contains(err.Error(), message)):
		t.Errorf("got the error %v\nwant %s", err, want)
	case err == nil && show(table) != want:
		t.Errorf("got  %s\nwant %s", show(table), want)
	}
}

type textCase struct {
	name, content string
	options       Options
	want          string
}

func checkTexts(t *testing.T, cases []textCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			table, err := readText(t, c.content, c.options)
			check(t, table, err, c.want)
		})
	}
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(io.WriteString(w, content))
	must(0, w.Close())
	return out.String()
}

func tarred(members map[string]string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(0, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(members[name])), Mode: 0o600}))
		must(io.WriteString(w, members[name]))
	}
	must(0, w.Close())
	return out.String()
}

func zipped(members map[string]string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: name})), members[name]))
	}
	must(0, w.Close())
	return out.String()
}

func unzipped(content string) map[string]string {
	members := map[string]string{}
	for _, f := range must(zip.NewReader(strings.NewReader(content), int64(len(content)))).File {
		members[f.Name] = string(must(io.ReadAll(must(f.Open()))))
	}
	return members
}

func writeFolder(t testing.TB, members map[string]string) string {
	dir := t.TempDir()
	for name, content := range members {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

func writeFile(t testing.TB, content string) string {
	return filepath.Join(writeFolder(t, map[string]string{"file": content}), "file")
}

func npyFile(descr, shape string, fortran bool, values string) string {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", "{'descr': '"+descr+"', 'fortran_order': "+order+", 'shape': ("+shape+"), }") + values
}
