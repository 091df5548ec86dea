package files

import (
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/strata/strata/dataset/internal/format"
)

func TestAnyDelimiter(t *testing.T) {
	const want = "id name size: 1 'a b' 2.5 / 2 'c' 3"
	table := func(delimiter string) string {
		return strings.ReplaceAll("id,name,size\n1,\"a b\",2.5\n2,c,3\n", ",", delimiter)
	}
	var cases []textCase
	for _, delimiter := range []string{"::", "\x01", "~", "^", "¦"} {
		cases = append(cases, textCase{"detected", table(delimiter), Options{}, want})
	}
	for _, delimiter := range []string{"::", ":", "|~|", "§", "\x02", ", ", "\t", " ", "#"} {
		cases = append(cases, textCase{"named", table(delimiter), Options{Delimiter: delimiter}, want})
	}
	checkTexts(t, append(cases, []textCase{
		{"escaped tab", table("\t"), Options{Delimiter: `\t`}, want},
		{"in quotes", "a::b\n\"x::y\"::p:q\n", Options{Delimiter: "::", Header: new(true)}, "a b: 'x::y' 'p:q'"},
		{"films", "1::Up, Again (1995)::Comedy|Drama\n2::Down::Drama\n3::Out::Comedy|War\n", Options{}, "1 2 3: 1 'Up, Again (1995)' 'Comedy|Drama' / 2 'Down' 'Drama' / 3 'Out' 'Comedy|War'"},
		{"times", "12:30:15\n13:45:00\n", Options{}, "1: '12:30:15' / '13:45:00'"},
		{"addresses", "host,load\nfe80::1,2\nfe80::2,3\n", Options{}, "host load: 'fe80::1' 2 / 'fe80::2' 3"},
		{"spaces, then a tab", "18.0   8   ?\t\"old pump\"\n15.5   6   3\t\"new pump\"\n", Options{}, "1 2 3 4: 18 8 NA 'old pump' / 15.5 6 3 'new pump'"},
		{"telephone numbers", "030 12 34\t1\n040 56 78\t2\n", Options{}, "1 2: '030 12 34' 1 / '040 56 78' 2"},
		{"misspelt", "a", Options{Delimiter: "coma"}, `error: data.delimiter is "coma"`},
	}...))
}

// workbook has rows from A1 on, and further cells by their names.
func workbook(rows [][]any, others map[string]any) string {
	book := excelize.NewFile()
	for i, row := range rows {
		must(0, book.SetSheetRow("Sheet1", must(excelize.CoordinatesToCellName(1, i+1)), &row))
	}
	for name, value := range others {
		must(0, book.SetCellValue("Sheet1", name, value))
	}
	return must(book.WriteToBuffer()).String()
}

func TestExamplesInColumns(t *testing.T) {
	const want = "1 g1 g2 g3: 'a' 1 3 5.5 / 'b' 2 NA 6"
	across := Options{Transpose: true}
	checkTexts(t, []textCase{
		{"as pandas writes it", ",a,b\ng1,1,2\ng2,3,\ng3,5.5,6\n", across, want},
		{"as R writes it", "# counts\na\tb\ng1\t1\t2\n\ng2\t3\tNA\ng3\t5.5\t6\n", across, want},
		{"sheet", workbook([][]any{{nil, "a", "b"}, {"g1", 1, 2}, {"g2", 3}, {"g3", "5,5", 6}}, nil), across, want},
		{"for a model", ",a,b\ng1,1,2\ng2,3,\ng3,5.5,6\n", Options{Expect: Expect{format.Expect{Columns: []string{"1", "g1", "g2", "g3"}}}}, want},
		{"without names", "5,2,3\n4,9,6\n", across, "1 2: 5 4 / 2 9 / 3 6"},
		{"short row", ",a,b\ng1,1,2\ng2,3\ng3,5,6\n", across, `error: in:3: the row that starts with "g2" has 2 cells`},
	})
}

func TestNotesBesideATableAreLeftOut(t *testing.T) {
	rows := [][]any{{"a", "b", "kind"}}
	for i := range 300 {
		rows = append(rows, []any{i, i % 7, []string{"x", "y"}[i%2]})
	}
	want := show(must(readText(t, workbook(rows, nil), Options{})))
	for _, place := range []string{"J2", "E10", "J250", "J305", "XFD2000"} {
		r := must(NewReader(t.Context(), pipe(workbook(rows, map[string]any{place: "check this"})), "in", Options{}))
		table, err := r.ReadAll()
		check(t, table, err, want)
		if !slices.ContainsFunc(r.Notes(), func(note string) bool { return strings.Contains(note, `"check this"`) }) {
			t.Errorf("%s: the notes %q do not name the cell", place, r.Notes())
		}
		must(0, r.Close())
	}
	checkTexts(t, []textCase{
		{"saved as CSV", "a,b,,,\n1,2,,,\n3,4,,,see me\n5,6,,,\n", Options{}, "a b: 1 2 / 3 4 / 5 6"},
		{"a rare column with a name", "a,,,,,flag\n1,,,,,\n3,,,,,y\n5,,,,,\n", Options{}, "a 2 3 4 5 flag: 1 NA NA NA NA NA / 3 NA NA NA NA 'y' / 5 NA NA NA NA NA"},
		{"too many cells", "a,b\n1,2\n3,4,,5\n5,6\n", Options{}, "error: in:3: the row that starts with \"3\" has 4 cells"},
	})
}
