package files

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"
	"time"
)

// Each piece is written only after the row before it was read, so any wait for more never ends.
func TestAPipesRowsComeAsTheyArrive(t *testing.T) {
	trained := must(readText(t, "size,kind\n1,a\n2,b\n", Options{}))
	for _, pieces := range [][]string{
		{"size,kind\n1,a\n", "2,b\n\n", "3,c\n4,", "d\n"},
		{"\ufeffKind;Size\r\na;1\r\n", "\"b\nb\";2\r\n", "c;3\r\n", "d;4\r\n"},
		{"1,a\n", "2,b\n", "3,c\n", "4,d\n"},
		{`{"size": 1}` + "\n", "# two\n" + `{"kind": "b", "size": 2}` + "\n", `{"size": 3}` + "\n", `{"size": 4}` + "\n"},
	} {
		from, to, err := os.Pipe()
		must(0, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		var reader *Reader
		for i, piece := range pieces {
			if must(to.WriteString(piece)); i == 0 {
				reader = must(NewReader(ctx, from, "pipe", Options{Verbatim: true, Expect: Expecting(trained, Options{})}))
			}
			run, err := reader.Next(100)
			if err != nil || run.Len() != 1 {
				t.Fatalf("%q: %v, %v", piece, run, err)
			}
			found := false
			for _, c := range run.Columns {
				found = found || c.Numbers != nil && c.Numbers[0] == float64(i+1)
			}
			if !found {
				t.Errorf("%q was read as %v", piece, run.Columns)
			}
		}
		must(0, to.Close())
		if _, err := reader.Next(1); !errors.Is(err, io.EOF) {
			t.Errorf("the end is %v", err)
		}
		cancel()
		must(0, errors.Join(reader.Close(), from.Close()))
	}
}

func TestAPauseAfterATitleChangesNothing(t *testing.T) {
	from, to, err := os.Pipe()
	must(0, err)
	go func() {
		for _, line := range []string{"2024 sales\n", "\n", "size,kind,age\n", "1,a,5\n", "2,b,6\n"} {
			_, _ = to.WriteString(line)
			time.Sleep(60 * time.Millisecond)
		}
		_ = to.Close()
	}()
	trained := must(readText(t, "size,kind,age\n1,a,5\n2,b,6\n", Options{}))
	table, err := must(NewReader(t.Context(), from, "pipe", Options{Verbatim: true, Expect: Expecting(trained, Options{})})).Next(100)
	check(t, table, err, show(trained))
}
