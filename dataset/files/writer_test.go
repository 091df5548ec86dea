package files

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
)

func asCSV(columns ...dataset.Column) string {
	var out strings.Builder
	w := NewCSVWriter(&out)
	must(0, w.Write(&dataset.Table{Columns: columns}))
	must(0, w.Close())
	return out.String()
}

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+2": "'=1+2", "@SUM(A1)": "'@SUM(A1)", "+A1": "'+A1", "-2+3": "'-2+3", " =1": "' =1", "\t=1": "'\t=1", "＝1+2": "'＝1+2",
		`=HYPERLINK("a")`: `"'=HYPERLINK(""a"")"`,
		"-1":              "-1", "+1": "+1", "-1.5e-3": "-1.5e-3", "-1,5": `"-1,5"`, "-": "-", "007": "007", "a=b": "a=b", "two\nlines": "\"two\nlines\"",
	} {
		if got := asCSV(dataset.Column{Name: text, Text: []string{text}}); got != want+"\n"+want+"\n" {
			t.Errorf("%q was written as %q, want %q as name and cell", text, got, want)
		}
	}
}

func TestNumbersKeepTheirValue(t *testing.T) {
	got := asCSV(dataset.Column{Name: "x", Numbers: []float64{-1, 0.1, float64(float32(0.1)), 1 << 40, 1234567.25, 1.0 / 3, 1e-9, math.NaN()}})
	if want := "x\n-1\n0.1\n0.1\n1099511627776\n1234567.25\n0.3333333333333333\n1e-09\nNA\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrittenFiles(t *testing.T) {
	table := must(Read(t.Context(), fixtures+"counts.npy", Options{}))
	for name, want := range map[string]string{
		"out.npy": fixture("counts.npy"),
		"out.csv": "1,2,3\n1,2,3\n4,5,6\n7,8,9\n10,11,12\n",
		"out.tsv": "1\t2\t3\n1\t2\t3\n4\t5\t6\n7\t8\t9\n10\t11\t12\n",
	} {
		path := filepath.Join(t.TempDir(), name)
		w := must(Create(path))
		for first := 0; first < 4; first += 2 {
			must(0, w.Write(&dataset.Table{Block: &dataset.Block{Values: dataset.Dense(table.Block.Values).Slice(first, first+2)}}))
		}
		must(0, w.Close())
		if got := string(must(os.ReadFile(path))); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestOurOwnCSVComesBack(t *testing.T) {
	for _, block := range [][][]float32{{{0.5}, {0.25}}, {{0.5, 2}}, {{0.5, 2, 0.25}, {1, 2, 3}}} {
		var out strings.Builder
		w := NewCSVWriter(&out)
		written := &dataset.Table{Block: &dataset.Block{Values: must(dataset.FromSlices(block))}}
		must(0, w.Write(written))
		table, err := readText(t, out.String(), Options{Expect: Expecting(written, Options{})})
		check(t, table, err, "1 2 3"[:2*len(block[0])-1]+": "+show(written))
	}
}

func TestFailedWritingLeavesTheOldFile(t *testing.T) {
	dir := writeFolder(t, map[string]string{"out.npy": "old"})
	w := must(Create(filepath.Join(dir, "out.npy")))
	check(t, nil, w.Write(&dataset.Table{Columns: []dataset.Column{{Name: "a", Text: []string{"x"}}}}), `error: column "a" holds text`)
	check(t, nil, w.Close(), `error: column "a" holds text`)
	if left := must(os.ReadDir(dir)); len(left) != 1 || string(must(os.ReadFile(filepath.Join(dir, "out.npy")))) != "old" {
		t.Errorf("the folder now holds %v", left)
	}
	_, err := Create(filepath.Join(dir, "out.xlsx"))
	check(t, nil, err, "error: must end in .csv, .tsv or .npy")
}

func TestTypedFormatsKeepNumbersAndText(t *testing.T) {
	const csv = "z,code,id,\"a, \"\"b\"\"\"\n1.50,007,12345678901234567891,=1+2\n,8,2,\n"
	table := must(readText(t, csv, Options{Verbatim: true}))
	table.Columns = append(table.Columns, dataset.Column{Name: "p", Numbers: []float64{float64(float32(0.1)), 1e-9}})
	var lines strings.Builder
	must(0, NewJSONWriter(&lines).Write(table))
	if want := `{"z":1.50,"code":"007","id":12345678901234567891,"a, \"b\"":"=1+2","p":0.1}
{"z":null,"code":"8","id":2,"a, \"b\"":null,"p":1e-09}
`; lines.String() != want {
		t.Errorf("got %s, want %s", lines.String(), want)
	}
	path := filepath.Join(t.TempDir(), "out.parquet")
	w := must(Create(path))
	must(0, w.Write(table))
	must(0, w.Write(table.Select([]int{0})))
	must(0, w.Close())
	back := must(Read(t.Context(), path, Options{}))
	if !reflect.DeepEqual(back.Names(), table.Names()) || back.Columns[0].Numbers[2] != 1.5 || !math.IsNaN(back.Columns[0].Numbers[1]) ||
		back.Columns[1].Text[0] != "007" || back.Columns[2].Text[0] != "12345678901234567891" || back.Columns[3].Text[2] != "=1+2" || back.Columns[4].Numbers[0] != 0.1 {
		t.Errorf("got %v", back.Columns)
	}
	w = must(Create(path))
	defer w.Discard()
	must(0, w.Write(must(readText(t, "x\n1\n", Options{}))))
	check(t, nil, w.Write(must(readText(t, "x\nA1\n", Options{}))), `error: column "x" began with numbers`)
}
