package files

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/strata/strata/dataset/internal/format"
)

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func zipThatAnnounces(size uint64) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	must(w.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: size}))
	must(0, w.Close())
	return out.String()
}

func TestLimitsRefuseBeforeAllocating(t *testing.T) {
	const banner = "%%MatrixMarket matrix "
	for name, c := range map[string]struct{ content, want string }{
		"npy rows":        {npyFile("<f8", "1000000000, 1000", false, "x"), "cut short"},
		"npy columns":     {npyFile("<f8", "1000000000, 1000", true, "x"), "cut short"},
		"npy values":      {npyFile("<f8", "4000000000, 4000000000", false, ""), "past the limit"},
		"npy width":       {npyFile("|u1", "2, 20000000", false, ""), "the limit is 16777216"},
		"npy dimensions":  {npyFile("|u1", "1,1,1,1,1,1,1,1,1", false, "x"), "9 dimensions"},
		"npy header":      {"\x93NUMPY\x02\x00\xff\xff\xff\xff", "past the limit"},
		"idx":             {"\x00\x00\x08\x02\x7f\xff\xff\xff\x00\x00\x01\x00", "cut short"},
		"libsvm":          {"1 1:1\n1 2000000000:1\n", "past the limit"},
		"mtx entries":     {banner + "coordinate real general\n9 9 9000000000\n", "cut short"},
		"mtx rows":        {banner + "coordinate real general\n9000000000 9 0\n", "empty rows"},
		"mtx dense":       {banner + "array real general\n100000 100000\n1\n", "cut short"},
		"mat":             {fixture("plain.mat")[:128] + "\x0e\x00\x00\x00\xff\xff\xff\xff", "cut short"},
		"pgm pixels":      {"P5 100000 100000 255 x", "past the limit"},
		"pgm without any": {"P5 4000 4000 255 x", "cut short"},
		"parquet footer":  {"PAR1\x15\x02\x19\xfc\xff\xff\xff\xff\x07\x09\x00\x00\x00PAR1", "damaged"},
		"parquet header":  {"PAR1\x15" + strings.Repeat("\xfc", 1<<14) + "\x00\x40\x00\x00PAR1", "nested too deeply"},
		"parquet nesting": {fixture("deep.parquet"), "limit of 32 levels"},
		"zip":             {zipThatAnnounces(1 << 35), "expand to more than the limit"},
		"gzip twice":      {gzipped(gzipped("1,2")), "compressed twice"},
		"nested archives": {tarred(map[string]string{"a.tar": tarred(map[string]string{"b": "1"})}), "archive inside another"},
		"deep folders":    {tarred(map[string]string{strings.Repeat("a/", 40) + "b": "1"}), "limit of 32 folders"},
	} {
		path := writeFile(t, c.content)
		used := allocated(func() {
			_, piped := readText(t, c.content, Options{})
			_, stored := Read(t.Context(), path, Options{})
			for _, err := range []error{piped, stored} {
				if err == nil || !strings.Contains(err.Error(), c.want) {
					t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
				}
			}
		})
		if used > 4<<20 {
			t.Errorf("%s: allocated %d bytes for a file of %d", name, used, len(c.content))
		}
	}
}

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestLimitsOfText(t *testing.T) {
	_, err := readText(t, strings.Repeat("1,", 100_001), Options{})
	check(t, nil, err, "error: past the limit of 100000 columns")
	_, err = NewReader(t.Context(), &endless{text: strings.Repeat("a", 1<<16)}, "in", Options{})
	check(t, nil, err, "error: in:1: the line is longer than the limit")
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestEndlessStreamsTakeConstantMemory(t *testing.T) {
	for name, c := range map[string]struct {
		start, row string
		options    Options
	}{
		"csv":    {"a,b\n", "1.50,word\n", Options{}},
		"libsvm": {"", "1 2:0.5 3:1\n", Options{Expect: Expect{format.Expect{BlockWidth: 3}}}},
		"lines":  {"", "up\tprices rose again today\n", Options{}},
		"npy":    {npyFile("<f4", "1000000000, 4", false, ""), "\x00", Options{}},
		"idx":    {"\x00\x00\x08\x02\x7f\xff\xff\xff\x00\x00\x00\x10", "\x01", Options{}},
	} {
		r := must(NewReader(t.Context(), io.MultiReader(pipe(c.start), &endless{text: strings.Repeat(c.row, 1000)}), "in", c.options))
		must(r.Next(2000))
		before := heapInUse()
		for range 100 {
			must(r.Next(1000))
		}
		if grown := heapInUse() - before; grown > 400_000 {
			t.Errorf("%s: 100,000 rows left %d bytes behind", name, grown)
		}
		must(0, r.Close())
	}
}

func TestCancelledAndClosedReaders(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := must(NewReader(ctx, &endless{text: "1,2\n"}, "in", Options{}))
	go cancel()
	if _, err := r.ReadAll(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	must(0, r.Close())
	if _, err := r.Next(1); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("got %v from a closed reader", err)
	}
	if _, err := Read(t.Context(), "absent.npz:X", Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a file that is not there", err)
	}
}

func TestStandardInput(t *testing.T) {
	original := os.Stdin
	defer func() { os.Stdin = original }()
	os.Stdin = must(os.Open(fixtures + "labelled.npz"))
	table, err := Read(t.Context(), "-:X,y", Options{})
	check(t, table, errors.Join(err, os.Stdin.Close()), "y*: "+withNames)
}

func TestBombIsRefusedBeforeItsRowsAreRead(t *testing.T) {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	must(w.Write(bytes.Repeat([]byte("1,2\n"), 1<<21)))
	must(0, w.Close())
	r := must(Open(t.Context(), writeFile(t, strings.Repeat(member.String(), 130)), Options{}))
	table, err := r.Next(500_000)
	if err := errors.Join(err, r.Close()); table != nil || !strings.Contains(err.Error(), "expand to more than the limit of 1 GiB") {
		t.Errorf("got %v, want the limit within the first 2 MB", err)
	}
}
