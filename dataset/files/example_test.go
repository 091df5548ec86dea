package files_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/strata/strata/dataset/files"
)

func Example() {
	saved := "Sales in May\n\nshop;price\nKöln;1.234,5\nBern;?\n"
	r, err := files.NewReader(context.Background(), strings.NewReader(saved), "sales.csv", files.Options{})
	if err != nil {
		log.Fatal(err)
	}
	table, err := r.ReadAll()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Columns[0].Text, table.Columns[1].Numbers)
	fmt.Println(r.Notes()[0])
	if err := r.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [Köln Bern] [1234.5 NaN]
	// sales.csv: left out the text above line 3, from "Sales in May" on, as a title
}

func ExampleRead() {
	table, err := files.Read(context.Background(), "../../testdata/formats/labelled.npz:X,y", files.Options{})
	if err != nil {
		log.Fatal(err)
	}
	w := files.NewCSVWriter(os.Stdout)
	if err := w.Write(table); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// y,1,2,3
	// Zoë,1,2,3
	// ab,4,5,6
	// Zoë,7,8,9
	// c d,10,11,12
}
