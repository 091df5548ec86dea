package files

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset/internal/format"
)

// The arrays of testdata/formats/generate.py.
const (
	counts     = "1 2 3 / 4 5 6 / 7 8 9 / 10 11 12"
	negated    = "-1 -2 -3 / -4 -5 -6 / -7 -8 -9 / -10 -11 -12"
	transposed = "1 4 7 10 / 2 5 8 11 / 3 6 9 12"
	even       = "0 1 0 / 1 0 1 / 0 1 0 / 1 0 1"
	sparse     = "0 1.5 0 / 0 0 0 / -2 0 3 / 0 4 0"
	pattern    = "0 1 0 / 0 0 0 / 1 0 1 / 0 1 0"
	symmetric  = "1 2 0 / 2 0 5 / 0 5 6"
	skew       = "0 2 -3 / -2 0 5 / 3 -5 0"
	withNames  = "1 2 3 'Zoë' / 4 5 6 'ab' / 7 8 9 'Zoë' / 10 11 12 'c d'"
	typed      = "name count large id single half flag day moment price place.x vector_1 vector_2: " +
		"'Zoë' -1 4000000000 1152921504606847000 0.1 0.5 'True' '2024-02-29' '2024-02-29 13:05:09' -12.5 1.5 1 2 / " +
		"NA NA 1 2 NA 1 'False' NA NA 100 NA NA NA / 'ab' 3 2 3 -2 -2 NA '1960-01-02' '2024-02-29 13:05:09' NA 2.5 3 4"
)

func stack() string {
	values := make([]int, 2*8*9)
	for i := range values {
		values[i] = i
	}
	return strings.NewReplacer("] [", " / ", "[", "", "]", "").Replace(fmt.Sprint(values[:72], values[72:]))
}

// besideNames adds the two vectors of text in the MATLAB files.
func besideNames(block string) string {
	rows := strings.Split(block, " / ")
	for i, name := range []string{"Zoë", "ab", "Zoë", "c d"} {
		rows[i] += fmt.Sprintf(" '%s' '%[1]s'", name)
	}
	return "cells chars: " + strings.Join(rows, " / ")
}

type fileCase struct {
	address string
	options Options
	want    string
}

func fixtureCases() []fileCase {
	across := Options{Transpose: true}
	cases := []fileCase{
		{"counts.npy", Options{}, counts},
		{"counts.npy", across, transposed},
		{"counts.npy", Options{Expect: Expect{format.Expect{BlockWidth: 4}}}, transposed},
		{"counts.npy", Options{Expect: Expect{format.Expect{BlockWidth: 12}}}, "1 2 3 4 5 6 7 8 9 10 11 12"},
		{"fortran.npy", Options{}, counts},
		{"fortran.npy", across, transposed},
		{"version2.npy", Options{}, counts},
		{"stack.npy", Options{}, stack()},
		{"counts.npy:X", Options{}, "error: has no parts"},
		{"counts.npy", Options{Delimiter: "tab"}, "error: data.delimiter does not apply"},
		{"counts.npy", Options{Format: "parquet"}, "error: cannot read the Parquet file"},
		{"types.npz", Options{}, "error: holds several arrays: u1_little (4x3)"},
		{"types.npz:X", Options{}, `error: has no array named "X"`},
		{"types.npz:bool", Options{}, even},
		{"types.npz:f16_little", Options{}, "error: long doubles"},
		{"types.npz:half", Options{}, "5.9604645e-08 65504 NaN"},
		{"types.npz:complex", Options{}, "error: complex numbers"},
		{"types.npz:objects", Options{}, "error: pickled"},
		{"types.npz:records", Options{}, "error: named fields"},
		{"types.npz:infinite", Options{}, "error: row 2, column 2 holds +Inf"},
		{"types.npz:bool,u2_big", Options{}, "u2_big_1 u2_big_2 u2_big_3: 0 1 0 1 2 3 / 1 0 1 4 5 6 / 0 1 0 7 8 9 / 1 0 1 10 11 12"},
		{"labelled.npz:X,y", Options{}, "y*: " + withNames},
		{"labelled.npz:X,weight", Options{}, "weight*: 1 2 3 0.1 / 4 5 6 0.2 / 7 8 9 0.3 / 10 11 12 NA"},
		{"labelled.npz:X,scale", Options{}, "error: X has 4 rows, but scale has 3 values"},
		{"labelled.npz:X", across, "scale: 1 4 7 10 1 / 2 5 8 11 1 / 3 6 9 12 1"},
		{"csr.npz", Options{}, sparse},
		{"csc.npz", Options{}, sparse},
		{"coo.npz", Options{}, sparse},
		{"columns.mat", Options{}, "error: data.transpose=true"},
		{"columns.mat", across, "y*: 1 2 3 1 / 4 5 6 2 / 7 8 9 1 / 10 11 12 2"},
		{"sparse.mtx", Options{}, sparse},
		{"sparse.mtx", across, "0 0 -2 0 / 1.5 0 0 4 / 0 0 3 0"},
		{"pattern.mtx", Options{}, pattern},
		{"dense.mtx", Options{}, counts},
		{"symmetric.mtx", Options{}, symmetric},
		{"dense-symmetric.mtx", Options{}, symmetric},
		{"skew-symmetric.mtx", Options{}, skew},
		{"dense-skew-symmetric.mtx", Options{}, skew},
		{"snappy.parquet", Options{}, typed},
		{"snappy.parquet", Options{MissingCells: []string{"-2", "ab"}}, strings.NewReplacer("-2 -2", "NA NA", "'ab'", "NA").Replace(typed)},
		{"zstd.parquet", Options{}, typed},
		{"book.xlsx", Options{}, "shop day price share zip open: 'Köln' '2024-02-29' 1234.56789012345 0.125 2134 'TRUE' / 'Bern' '2023-01-02' NA 0.5 10001 'FALSE' / 'Köln' NA -3 1 501 'TRUE'"},
		{"book.xlsx:counts", Options{}, "1 2 3: " + counts},
		{"book.xlsx:Counts", Options{Skip: 3}, "1 2 3: 10 11 12"},
		{"book.xlsx:German", Options{}, "typed number: 1.5 1.234 / 1234 2"},
		{"book.xlsx:Other", Options{}, "error: it holds Cover, Sales, Counts"},
		{"book.xlsx", Options{Format: "npz"}, "error: is an xlsx workbook, but data.format is npz"},
	}
	for _, code := range strings.Fields("u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8") {
		want := map[bool]string{true: counts, false: negated}[code[0] == 'u']
		cases = append(cases, fileCase{"types.npz:" + code + "_little", Options{}, want}, fileCase{"types.npz:" + code + "_big", Options{}, want})
	}
	for _, file := range []string{"plain.mat", "compressed.mat"} {
		cases = append(cases,
			fileCase{file + ":counts", across, transposed},
			fileCase{file + ":counts,cells", Options{}, "cells*: " + withNames},
			fileCase{file + ":small", Options{}, besideNames(negated)},
			fileCase{file + ":even", Options{}, besideNames(even)},
			fileCase{file + ":sparse", Options{}, besideNames(sparse)},
			fileCase{file + ":mask", Options{}, besideNames(pattern)},
			fileCase{file + ":stack", across, stack()},
			fileCase{file + ":complex", Options{}, "error: complex numbers"},
			fileCase{file + ":record", Options{}, "error: is a struct"})
	}
	return cases
}

func TestFilesOfOtherLibraries(t *testing.T) {
	for _, c := range fixtureCases() {
		t.Run(c.address, func(t *testing.T) {
			table, err := Read(t.Context(), fixtures+c.address, c.options)
			check(t, table, err, c.want)

			name, _, _ := strings.Cut(c.address, ":")
			table, err = Read(t.Context(), writeFile(t, gzipped(fixture(name)))+c.address[len(name):], c.options)
			check(t, table, err, c.want)

			if name == c.address {
				table, err = readText(t, fixture(name), c.options)
				check(t, table, err, c.want)
			}
		})
	}
}

func TestRunsAddUpToTheWhole(t *testing.T) {
	for _, c := range fixtureCases() {
		if strings.HasPrefix(c.want, "error") {
			continue
		}
		whole := rowsOf(must(Read(t.Context(), fixtures+c.address, c.options)))
		for _, size := range []int{1, 3} {
			r := must(Open(t.Context(), fixtures+c.address, c.options))
			var rows []string
			run, err := r.Next(size)
			for ; err == nil && run.Len() <= size; run, err = r.Next(size) {
				rows = append(rows, rowsOf(run)...)
			}
			if !errors.Is(err, io.EOF) || !slices.Equal(rows, whole) {
				t.Errorf("%s in runs of %d: got %q and %v, want %q", c.address, size, rows, err, whole)
			}
			must(0, r.Close())
		}
	}
}

func TestLongIdentifiersKeepTheirDigits(t *testing.T) {
	for address, at := range map[string][2]int{"labelled.npz": {1, 1}, "snappy.parquet": {3, 0}} {
		table := must(Read(t.Context(), fixtures+address, Options{}))
		if got := table.Columns[at[0]].Text[at[1]]; got != "1152921504606846977" {
			t.Errorf("%s: got %s, want 2^60 + 1", address, got)
		}
	}
}

func TestLargeArrayInFortranOrder(t *testing.T) {
	const rows = 9000
	values := make([]byte, 3*rows)
	for k := range values {
		values[k] = byte(k%rows%251 + k/rows)
	}
	got := rowsOf(must(Read(t.Context(), writeFile(t, npyFile("|u1", "9000, 3", true, string(values))), Options{})))
	for i := range rows {
		if want := fmt.Sprint(i%251, i%251+1, i%251+2); got[i] != want {
			t.Fatalf("row %d is %s, want %s", i, got[i], want)
		}
	}
}

func TestSquareImagesAreToldFromOtherRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		value func(j, phase float64) float64
		side  int
	}{
		"image": {func(j, phase float64) float64 {
			return math.Sin(math.Mod(j, 16)/3+phase) * math.Cos(math.Floor(j/16)/3)
		}, 16},
		"curve": {func(j, phase float64) float64 { return math.Sin(j/30 + phase) }, 0},
		"noise": {func(_, _ float64) float64 { return random.Float64() }, 0},
	} {
		values := make([]byte, 20*256)
		for k := range values {
			values[k] = byte(128 + 100*c.value(float64(k%256), float64(k/256)))
		}
		if b := must(readText(t, npyFile("|u1", "20, 256", false, string(values)), Options{})).Block; b.Width != c.side || b.Height != c.side {
			t.Errorf("%s: got %dx%d, want a side of %d", name, b.Width, b.Height, c.side)
		}
	}
}

const idxImages = "\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02\x01\x02\x03\xff"

func TestIDXLabelsComeFromBesideTheImages(t *testing.T) {
	for labels, want := range map[string]string{
		"\x00\x00\x08\x01\x00\x00\x00\x02\x07\x09": "label: 1 2 7 / 3 255 9",
		"\x00\x00\x08\x01\x00\x00\x00\x01\x07":     "1 2 / 3 255",
	} {
		dir := writeFolder(t, map[string]string{"a-images-idx3-ubyte": idxImages, "a-labels-idx1-ubyte": gzipped(labels)})
		table, err := Read(t.Context(), dir+"/a-images-idx3-ubyte", Options{})
		check(t, table, err, want)
	}
}

func TestBigEndianMATLAB(t *testing.T) {
	file := fmt.Sprintf("%-124s\x01\x00MI", "MATLAB 5.0 MAT-file") + "\x00\x00\x00\x0e\x00\x00\x00\x30" +
		"\x00\x00\x00\x06\x00\x00\x00\x08\x00\x00\x00\x06\x00\x00\x00\x00" + // a double array
		"\x00\x00\x00\x05\x00\x00\x00\x08\x00\x00\x00\x01\x00\x00\x00\x02" + // of 1x2
		"\x00\x01\x00\x01a\x00\x00\x00" + // named a
		"\x00\x04\x00\x03\x01\x02\xff\xfe" // stored as int16
	table, err := readText(t, file, Options{})
	check(t, table, err, "258 -2")
}

func TestLIBSVM(t *testing.T) {
	trained := Options{Expect: Expect{format.Expect{BlockWidth: 3, Columns: []string{"label"}}}}
	checkTexts(t, []textCase{
		{"plain", "+1 1:0.5 3:-2e1\n-1 2:1\n1\n", Options{}, "label*: 0.5 0 -20 1 / 0 1 0 -1 / 0 0 0 1"},
		{"comments and CRLF", "# made by hand\r\n\r\n2 3:1 1:4 # a:b\r\n", Options{}, "label*: 4 0 1 2"},
		{"from zero", "1 1:5\n2 0:6\n", Options{}, "label*: 0 5 1 / 6 0 2"},
		{"from zero by option", "1 1:5\n", Options{ZeroBased: new(true)}, "label*: 0 5 1"},
		{"from zero as in training", "1 1:5\n", Options{Expect: Expect{format.Expect{BlockWidth: 2, ZeroBased: true}}}, "label*: 0 5 1"},
		{"zero unlike training", "1 0:5\n", trained, "error: in:1: there is a feature 0"},
		{"narrower than training", "1 1:5\n", trained, "label*: 5 0 0 1"},
		{"wider than training", "1 1:5 9:1\n", trained, "label*: 5 0 0 1"},
		{"no labels", "1:5 2:6\n2:7\n", Options{}, "5 6 / 0 7"},
		{"queries", "3 qid:7 1:5\n", Options{}, "label* qid: 5 3 7"},
		{"several labels", "1,2 1:5\n", Options{}, "label*: 5 '1,2'"},
		{"bad value", "1 1:1\n1 2:x\n", Options{}, `error: in:2: "2:x" is not a feature`},
		{"twice", "1 1:1\n1 2:1 2:3\n", Options{}, "error: in:2: the feature 2 stands twice"},
		{"times", "12:30\n13:45\n", Options{}, "1: '12:30' / '13:45'"},
	})
	wide := must(readText(t, strings.Repeat("1 1:1\n", 3000)+"2 7:1\n", Options{}))
	if rows, width := wide.Block.Values.Dims(); rows != 3001 || width != 7 || wide.Lines[3000] != 3001 {
		t.Errorf("got %d rows of %d, want the width that the last line sets", rows, width)
	}
}

func TestMatrixMarket(t *testing.T) {
	const banner = "%%MatrixMarket matrix coordinate real general\n"
	checkTexts(t, []textCase{
		{"repeats add up", banner + "% note\n\n1 2 2\n1 2 1\n1 2 .5\n", Options{}, "0 1.5"},
		{"outside", banner + "1 2 1\n2 1 1\n", Options{}, `error: in:3: found "2 1 1"; expected a row from 1 to 1`},
		{"too few", banner + "1 2 2\n1 1 1\n", Options{}, "error: cut short"},
		{"too many", banner + "1 2 1\n1 1 1\n1 2 1\n", Options{}, "error: expected the end of the file"},
		{"complex", "%%MatrixMarket matrix coordinate complex general\n", Options{}, "error: real, integer or pattern"},
	})
}

func TestFormatsThatAreNotRead(t *testing.T) {
	checkTexts(t, []textCase{
		{"empty", "", Options{}, "error: in: is empty"},
		{"json", `[{"a": 1}]`, Options{}, "error: save it as JSON Lines"},
		{"html", "<!DOCTYPE html>\n<p>404", Options{}, "error: is HTML"},
		{"xls", "\xd0\xcf\x11\xe0\xa1\xb1", Options{}, "error: save it as xlsx"},
		{"ods", zipped(map[string]string{"mimetype": "x", "content.xml": "<a/>"}), Options{}, "error: save it as xlsx or CSV"},
		{"MATLAB 7.3", fmt.Sprintf("%-124s\x00\x02IM", "MATLAB 7.3"), Options{}, "error: save -v7"},
		{"noise", "\x01\x02\x03\x04\x05\x06\x07", Options{}, "error: it begins with 01 02"},
		{"half a workbook", fixture("book.xlsx")[:2000], Options{}, "error: cut short"},
		{"half a gzip file", gzipped(strings.Repeat("1,2\n", 999))[:30], Options{}, "error: cut short"},
		{"unknown format", "1", Options{Format: "xls"}, `error: data.format is "xls"; expected one of csv`},
	})
}
