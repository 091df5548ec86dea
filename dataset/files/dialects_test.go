package files

import (
	"archive/tar"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/xuri/excelize/v2"
)

// The styles are as XlsxWriter lists them, with a plain number's before a date's.
// In Excel's calendar, day 45000 is 15 March 2023.
func TestNumberFormatsChangeNoValue(t *testing.T) {
	const relations = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	const kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	const main = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	styles, cells := "", ""
	for i, id := range []string{"0", "4", "14", "164", "165"} {
		styles += `<xf numFmtId="` + id + `" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`
		cells += fmt.Sprintf(`<c r="%c1" s="%d"><v>45000.25</v></c>`, 'A'+i, i)
	}
	book := zipped(map[string]string{
		"_rels/.rels":                relations + `<Relationship Id="a" Type="` + kinds + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": relations + `<Relationship Id="b" Type="` + kinds + `/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
		"xl/workbook.xml":            `<workbook` + main + ` xmlns:r="` + kinds + `"><sheets><sheet name="S" sheetId="1" r:id="b"/></sheets></workbook>`,
		"xl/worksheets/sheet1.xml":   `<worksheet` + main + `><sheetData><row r="1">` + cells + `</row></sheetData></worksheet>`,
		"xl/styles.xml": `<styleSheet` + main + `><numFmts count="2"><numFmt numFmtId="164" formatCode="m/d/yy h:mm AM/PM"/><numFmt numFmtId="165" formatCode="000"/></numFmts>` +
			`<fonts count="1"><font/></fonts><cellXfs count="5">` + styles + `</cellXfs></styleSheet>`,
	})
	table, err := readText(t, book, Options{Header: new(false)})
	check(t, table, err, "1 2 3 4 5: 45000.25 45000.25 '2023-03-15 06:00:00' '2023-03-15 06:00:00' 45000.25")
}

func TestParquetListsAreNamedByTheirFields(t *testing.T) {
	type point struct{ X, Y int32 }
	type row struct {
		Path []point `parquet:"path,list"`
		Bare []int32 `parquet:"bare"`
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, []row{{[]point{{1, 2}, {3, 4}}, []int32{5}}}))
	table, err := readText(t, file.String(), Options{})
	check(t, table, err, "path.X_1 path.X_2 path.Y_1 path.Y_2 bare_1: 1 3 2 4 5")
}

// scipy.sparse.load_npz takes coords in the place of row and col.
func TestSparseMatrixWithCoords(t *testing.T) {
	table, err := readText(t, zipped(map[string]string{
		"format.npy": npyFile("|S3", "", false, "coo"),
		"shape.npy":  npyFile("|u1", "2,", false, "\x02\x03"),
		"coords.npy": npyFile("|u1", "2, 2", false, "\x00\x01\x02\x00"),
		"data.npy":   npyFile("|u1", "2,", false, "\x07\x09"),
	}), Options{})
	check(t, table, err, "0 0 7 / 9 0 0")
}

func TestTimesKeepAllThatTheyHold(t *testing.T) {
	for _, name := range []string{"times1900.xlsx", "times1904.xlsx"} {
		table, err := Read(t.Context(), fixtures+name, Options{Header: new(false)})
		check(t, table, err, "1 2 3 4 5 6 7 8 9: '2024-02-29 13:14:15.6' '2024-02-29 13:14:15.6' '2024-02-29' '2024-02-29 00:00:00' "+
			"'00:01:23.456' '36:00:00' '30:00:05' '-1:30:00' 12")
	}
	// The formats with these numbers are dates in Japan, Korea and Thailand.
	for _, id := range []int{34, 35, 55, 71, 81} {
		book := excelize.NewFile()
		must(0, book.SetCellValue("Sheet1", "A1", 45351))
		must(0, book.SetCellStyle("Sheet1", "A1", "A1", must(book.NewStyle(&excelize.Style{NumFmt: 14}))))
		book.Styles.CellXfs.Xf[1].NumFmtID = &id
		table, err := readText(t, must(book.WriteToBuffer()).String(), Options{Header: new(false)})
		check(t, table, err, "1: '2024-02-29'")
	}
}

func TestWorkbookThatKeepsItsPartsElsewhere(t *testing.T) {
	rename := strings.NewReplacer("xl/", "", "styles.xml", "looks.xml", "workbook.xml", "book2.xml", "sharedStrings.xml", "texts.xml")
	moved := map[string]string{}
	for name, content := range unzipped(fixture("book.xlsx")) {
		moved[rename.Replace(name)] = rename.Replace(content)
	}
	table, err := readText(t, zipped(moved), Options{})
	check(t, table, err, show(must(readText(t, fixture("book.xlsx"), Options{}))))
}

func TestWhatTheFormatsOwnToolsAccept(t *testing.T) {
	const table, want = "a,b\n1,2\n", "a b: 1 2"
	zstded := func(content string) string { return string(must(zstd.NewWriter(nil)).EncodeAll([]byte(content), nil)) }
	var twice bytes.Buffer
	w := tar.NewWriter(&twice)
	for _, content := range []string{"a,b\n8,9\n", table} {
		must(0, w.WriteHeader(&tar.Header{Name: "t.csv", Size: int64(len(content))}))
		must(w.Write([]byte(content)))
	}
	must(0, w.Close())
	// Rows of characters as SciPy writes them: by code points, column after column.
	emoji := fmt.Sprintf("%-124s\x00\x01IM", "MATLAB 5.0 MAT-file") + "\x0e\x00\x00\x00\x38\x00\x00\x00" +
		"\x06\x00\x00\x00\x08\x00\x00\x00\x04\x00\x00\x00\x00\x00\x00\x00" + "\x05\x00\x00\x00\x08\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00" +
		"\x01\x00\x01\x00y\x00\x00\x00" + "\x10\x00\x00\x00\x07\x00\x00\x00😀bac\x00"
	checkTexts(t, []textCase{
		{"zstd", zstded(table), Options{}, want},
		{"zstd in frames", "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zstded("a,b\n") + zstded("1,2\n"), Options{}, want},
		{"half of zstd", zstded(table)[:12], Options{}, "error: cut short"},
		{"gzip with zeros", gzipped("a,b\n") + "\x00\x00" + gzipped("1,2\n") + strings.Repeat("\x00", 500), Options{}, want},
		{"gzip with rubbish", gzipped(table) + "some other bytes", Options{}, "error: damaged"},
		{"tar with a file twice", twice.String(), Options{}, want},
		{"one percent sign", "%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 3\n", Options{}, "0 3"},
		{"emoji", emoji, Options{}, "y: '😀a' / 'bc'"},
		{"SVMlight's cost", "1 cost:2 1:5 2:6\n", Options{}, "label*: 5 6 1"},
		{"scikit-learn's remark", "# Column indices are zero-based\n1 1:5\n", Options{}, "label*: 0 5 1"},
		{"feature past the limit", "1 1:1 16777217:1\n0 2:1\n", Options{}, "error: in:1: the feature 16777217 is past the limit of 16777216"},
		{"newer errors", "a,b\n#SPILL!,1\n#CALC!,2\n#WERT!,3\n4,#NV\n", Options{}, "a b: NA 1 / NA 2 / NA 3 / 4 NA"},
		{"page of nulls", fixture("null-page.parquet"), Options{}, "a e: 1 NA / 2 NA / 3 NA"},
	})
	// As Python encodes each word.
	for name, word := range map[string][2]string{
		"cp850": {"\x9b", "ø"}, "cp437": {"\x84", "ä"}, "cp932": {"\x93\x8c", "東"}, "cp949": {"\xc7\xd1", "한"},
		"latin_1": {"\xe9", "é"}, "euc_kr": {"\xc7\xd1", "한"}, "utf-8-sig": {"é", "é"},
	} {
		table, err := readText(t, "a,b\n"+word[0]+",1\n", Options{Encoding: name})
		check(t, table, err, "a b: '"+word[1]+"' 1")
	}
	wide, err := readText(t, "7\x00\x00\x00", Options{Encoding: "utf-32"})
	check(t, wide, err, "1: 7")
}

// The codec numbered 5 has LZ4's blocks, bare or in Hadoop's frames.
func TestParquetWithTheOlderLZ4(t *testing.T) {
	type row struct{ A int32 }
	var file bytes.Buffer
	must(0, parquet.Write(&file, []row{{7}, {8}}, parquet.Compression(olderLZ4{&parquet.Lz4Raw})))
	table, err := readText(t, file.String(), Options{})
	check(t, table, err, "A: 7 / 8")
}

type olderLZ4 struct{ compress.Codec }

func (olderLZ4) CompressionCodec() meta.CompressionCodec { return meta.Lz4 }

func TestLabelsThatAreNotUTF8StayApart(t *testing.T) {
	const picture = "P2 1 1 4 4"
	members := func(first, second string) map[string]string {
		return map[string]string{first + "/1": picture, second + "/2": picture}
	}
	const want = "label* file: 255 'Bären' 'Bären/1' / 255 'Bören' 'Bören/2'"
	checkTexts(t, []textCase{
		{"zip", zipped(members("B\x84ren", "B\x94ren")), Options{}, want},
		{"tar", tarred(members("B\xe4ren", "B\xf6ren")), Options{}, want},
		{"bytes", npyFile("|S3", "4,", false, "B\xe4rB\xf6rB\x81rB\x8dr"), Options{}, "1: 'Bär' / 'Bör' / 'B\u0081r' / 'B\u008dr'"},
	})
}
