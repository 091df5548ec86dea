package files

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/strata/strata/dataset/internal/format"
)

const cleanTable = "city,price,units\nKöln,1234.5,12\nBern,-0.25,3400\nKöln,NA,7\n"

func TestTablesAsPeopleSaveThem(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	for name, content := range map[string]string{
		"clean":             cleanTable,
		"semicolons":        swap(",", ";"),
		"tabs":              swap(",", "\t"),
		"pipes":             swap(",", "|"),
		"spaces":            swap(",", "   "),
		"padded":            swap(",", " , "),
		"decimal commas":    swap(",", ";", ".", ","),
		"German thousands":  swap("1234.5", "1.234,5", "3400", "3.400", ",", ";", ".", ","),
		"English thousands": swap("1234.5", `"1,234.5"`, "3400", `"3,400"`),
		"French thousands":  swap("1234.5", "1\u202f234,5", ",", ";", ".", ","),
		"currency":          swap("1234.5", "$1234.50", "-0.25", "($0.25)"),
		"full-width digits": swap("12\n", "１２\n"),
		"BOM":               "\ufeff" + cleanTable,
		"UTF-16":            must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanTable)),
		"UTF-16, no BOM":    must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(cleanTable)),
		"Windows-1252":      must(charmap.Windows1252.NewEncoder().String(cleanTable)),
		"loose accents":     swap("ö", "o\u0308"),
		"CRLF":              swap("\n", "\r\n"),
		"CR":                swap("\n", "\r"),
		"no last newline":   strings.TrimSpace(cleanTable),
		"quotes":            `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`),
		"title":             "Sales in 2024\n\n" + cleanTable,
		"padded title":      "Sales,,\n,,\n" + cleanTable,
		"sep line":          "sep=;\n" + swap(",", ";"),
		"blank rows":        swap("12\n", "12\n\n,,\n") + "\n\n",
		"stray delimiters":  swap("\n", ",\n"),
		"question mark":     swap("NA", "?"),
		"empty cell":        swap("NA", ""),
		"formula error":     swap("NA", "#DIV/0!"),
		"header again":      swap("12\n", "12\ncity,price,units\n"),
		"units":             swap("units\n", "units\n,(EUR),(pcs)\n"),
		"totals":            cleanTable + "Total,1234.25,3419\n",
		"gzip":              gzipped(cleanTable),
		"zip":               zipped(map[string]string{"a/sales.csv": cleanTable, "__MACOSX/a/._sales.csv": "\x00"}),
		"tar":               gzipped(tarred(map[string]string{"sales.csv": cleanTable})),
	} {
		t.Run(name, func(t *testing.T) {
			table, err := readText(t, content, Options{})
			check(t, table, err, "city price units: 'Köln' 1234.5 12 / 'Bern' -0.25 3400 / 'Köln' NA 7")
		})
	}
}

func TestWhatATableLeavesOpen(t *testing.T) {
	named := Options{Expect: Expect{format.Expect{Columns: []string{"a", "b"}}}}
	checkTexts(t, []textCase{
		{"no header", "M,0.5,1\nF,0.25,2\n", Options{}, "1 2 3: 'M' 0.5 1 / 'F' 0.25 2"},
		{"title and no header", "Shells,,\n,,\nM,0.5,1\nF,0.25,2\nM,1,3\n", Options{}, "1 2 3: 'M' 0.5 1 / 'F' 0.25 2 / 'M' 1 3"},
		{"typo in the first row", "M,about 1,1,5\nF,2,2,5\nM,3,3,5\n", Options{}, "1 2 3 4: 'M' 'about 1' 1 5 / 'F' '2' 2 5 / 'M' '3' 3 5"},
		{"numbers as names", "0,1,2\n0.5,0.25,7\n", Options{}, "0 1 2: 0.5 0.25 7"},
		{"header by option", "5,3\n1,2\n", Options{Header: new(true)}, "5 3: 1 2"},
		{"no header by option", "a,b\nc,d\n", Options{Header: new(false)}, "1 2: 'a' 'b' / 'c' 'd'"},
		{"repeated names", "a,a,\n1,2,3\n", Options{}, "a a_2 3: 1 2 3"},
		{"one column", "x\n1\n2\n", Options{}, "x: 1 / 2"},
		{"thousands or decimals", "a;b\n1,234;5\n", Options{}, "error: in:2: \"1,234\" may have three decimals or be in thousands; say which mark is decimal with -set data.decimal"},
		{"settled by option", "a;b\n1,234;5\n", Options{Decimal: "comma"}, "a b: 1.234 5"},
		{"settled by training", "a\tb\n1,234\t5\n", named, "a b: 1234 5"},
		{"semicolons against training", "a;b\n1,234;5\n", named, "error: data.decimal"},
		{"both marks", "a;b\n1,5;2.5\n", Options{}, "error: data.decimal"},
		{"one row for a model", "x,y\n", named, "1 2: 'x' 'y'"},
		{"only a header", "a,b\n", Options{}, "error: holds no rows below its header"},
		{"short row", "a,b\n1,2\n3\n4,5\n", Options{}, "error: in:3: the row that starts with \"3\" has 1 cells"},
		{"open quote", "a,b\n1,2\n3,\"x\n4,5\n", Options{}, "error: in:3: a quote opens a cell and is never closed"},
		{"only a comment", "# ,4e5\n", Options{}, "1 2: '#' 400000"},
		{"codes that we wrote", "1,2\n" + strings.Repeat("0.5,3\n", 5), Options{}, "1 2: 0.5 3" + strings.Repeat(" / 0.5 3", 4)},
		{"inches", "a,b\n5\" pipe,2\n", Options{}, `a b: '5" pipe' 2`},
		{"skip", "x,y\na,b\n1,2\n", Options{Skip: 1}, "a b: 1 2"},
		{"own missing cell", "a,b\n-999,2\n", Options{MissingCells: []string{"-999"}}, "a b: NA 2"},
		{"own missing cell as pandas and NumPy spell it", "a,b\n-999.0,2\n1.5,-9.99e+02\n", Options{MissingCells: []string{"-999"}}, "a b: NA 2 / 1.5 NA"},
		{"own missing cell with a decimal comma", "a;b\n-99,9;2\n", Options{MissingCells: []string{"-99.9"}}, "a b: NA 2"},
		{"own missing cell as a name", "0,1,2\n0.5,0,7\n", Options{MissingCells: []string{"0"}}, "0 1 2: 0.5 NA 7"},
		{"named encoding", must(japanese.ShiftJIS.NewEncoder().String("a,b\n東京,2\n")), Options{Encoding: "shift_jis"}, "a b: '東京' 2"},
		{"sentences in a table", "review,stars\nnot at all what I had hoped for,1\nthe best that I have ever had,5\n", Options{},
			"review stars: 'not at all what I had hoped for' 1 / 'the best that I have ever had' 5"},
		{"option of another format", "a,b\n1,2\n", Options{Color: "rgb"}, "error: data.color does not apply"},
	})
}

// Whatever encoding/csv writes comes back: each cell as it was spelled, and its value.
func TestRandomTablesComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	words := []string{"plain", "two words", "a,b", "a;b", `say "hi"`, "line\nbreak", "é", "007", ""}
	for range 300 {
		records := [][]string{{"x", "word", "y"}}
		for range 1 + random.IntN(30) {
			value := random.NormFloat64() * math.Pow10(random.IntN(12)-6)
			spelled := strconv.FormatFloat(value, "feg"[random.IntN(3)], []int{-1, 0, 1, 2, 6}[random.IntN(5)], 64)
			records = append(records, []string{spelled, words[random.IntN(len(words))], fmt.Sprintf("%0*d", random.IntN(4), random.IntN(200))})
		}
		var content strings.Builder
		w := csv.NewWriter(&content)
		w.Comma, w.UseCRLF = rune(",;\t"[random.IntN(3)]), random.IntN(2) == 0
		must(0, w.WriteAll(records))
		table, err := readText(t, content.String(), Options{Decimal: "point"})
		if err != nil || table.Len() != len(records)-1 || len(table.Columns) != 3 {
			t.Fatalf("got %v and %v from\n%s", table, err, content.String())
		}
		for i, record := range records[1:] {
			for j, c := range table.Columns {
				var got string
				if c.Text != nil {
					got = c.Text[i]
				} else if !math.IsNaN(c.Numbers[i]) {
					got = strconv.FormatFloat(c.Numbers[i], 'f', -1, 64)
				}
				if got != record[j] || j != 1 && c.Numbers[i] != must(strconv.ParseFloat(record[j], 64)) {
					t.Fatalf("row %d, column %s: got %q, want %q", i+1, c.Name, got, record[j])
				}
			}
		}
	}
}

func TestEmptyRowsAreLeftOutOrKeptInPlace(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n1,2\n,\n3,4\n":                   "1||3",
		"a,b\n,\n,\n1,2\n\n3,4\n,\n":           "||1|3|",
		"a,b\n1,2\n3,4\n,\n,\n":                "1|3",
		"Title,\n,\na,b\n1,2\n,\n3,4\n":        "1||3",
		"a\n1\n\n\"\"\n3\n\n":                  "1|||3",
		",\n1,2\n3,4\n":                        "|1|3",
		"a,b\n1,2\n,\n3,4\n,\nTotal,6\n,\n,\n": "1||3",
	} {
		r := must(NewReader(t.Context(), pipe(content), "in", Options{}))
		if rows := must(r.ReadAll()).Len(); rows != 2 || !strings.Contains(fmt.Sprint(r.Notes()), "left out rows in which every cell is empty") {
			t.Errorf("%q gave %d rows and the notes %q", content, rows, r.Notes())
		}
		var got []string
		r = must(NewReader(t.Context(), pipe(content), "in", Options{Verbatim: true}))
		for run, err := r.Next(1); err == nil; run, err = r.Next(1) {
			got = append(got, strings.TrimSuffix(fmt.Sprint(run.Columns[0].Numbers[0]), "NaN"))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gave %q verbatim; want %q", content, got, want)
		}
	}
}

func TestRowsKnowTheirLines(t *testing.T) {
	table := must(readText(t, "Title\n\na,b\n1,\"x\ny\"\n\n2,z\n", Options{}))
	if want := []int{4, 7}; !slices.Equal(table.Lines, want) {
		t.Errorf("got %v, want %v", table.Lines, want)
	}
}

func BenchmarkReadCSV(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var content strings.Builder
	for range 100_000 {
		for range 20 {
			fmt.Fprintf(&content, "%.6f,", random.NormFloat64())
		}
		content.WriteString([]string{"yes\n", "no\n"}[random.IntN(2)])
	}
	b.SetBytes(int64(content.Len()))
	for b.Loop() {
		must(readText(b, content.String(), Options{}))
	}
}
