package files

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/strata/strata/dataset"
)

func TestNAIsLiteralWhereTheFormatHasNulls(t *testing.T) {
	type row struct{ Region *string }
	var file bytes.Buffer
	must(0, parquet.Write(&file, []row{{new("EU")}, {new("NA")}, {nil}, {new("gone")}}))
	for _, c := range []struct{ missing, want []string }{
		{nil, []string{"", "NA", "", ""}}, {[]string{"gone"}, []string{"", "NA", "", ""}}, {[]string{"NA"}, []string{"", "", "", ""}},
	} {
		r := must(NewReader(t.Context(), bytes.NewReader(file.Bytes()), "in", Options{MissingCells: c.missing}))
		whole := must(dataset.Concat(must(r.Next(1)), must(r.Next(1)), must(r.ReadAll())))
		if got := whole.Columns[0]; !got.Literal || !slices.Equal(got.Gaps, c.want) {
			t.Errorf("with the missing cells %q, the column is %+v", c.missing, got)
		}
	}
	r := must(NewReader(t.Context(), bytes.NewReader(file.Bytes()), "in", Options{MissingCells: []string{"gone"}, Verbatim: true}))
	if got := must(r.ReadAll()).Columns[0].Gaps; !slices.Equal(got, []string{"", "NA", "", "gone"}) {
		t.Errorf("verbatim, the gaps are %q", got)
	}
}

func TestASheetsEmptyRowsKeepTheirPlace(t *testing.T) {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{"A2": {"a", "b"}, "A3": {1, 2}, "A6": {3, 4}} {
		must(0, book.SetSheetRow("Sheet1", cell, &row))
	}
	rows := must(must(NewReader(t.Context(), must(book.WriteToBuffer()), "in", Options{Verbatim: true})).ReadAll())
	if got := fmt.Sprint(rows.Columns[0].Numbers, rows.Lines); got != "[1 NaN NaN 3] [3 4 5 6]" {
		t.Errorf("the first column and the lines are %s", got)
	}
}
