package files

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/strata/strata/dataset/internal/format"
)

func TestJSONLines(t *testing.T) {
	checkTexts(t, []textCase{
		{"plain", "{\"b\": 1.5, \"a\": \"Zo\\u00eb\"}\r\n\r\n{\"a\": null, \"b\": -2e1}", Options{}, "b a: 1.5 'Zoë' / -20 NA"},
		{"pasted", "```jsonl\n// rows\n{\"a\":1}\n# end\n```\n", Options{}, "a: 1"},
		{"late key", strings.Repeat("\n", 2) + `{"a":1}` + "\n" + `{"b":true}` + "\n{}", Options{}, "a b: 1 NA / NA 'True' / NA NA"},
		{"nested", `{"p":null,"v":[1,null],"tags":["x"]}` + "\n" + `{"p":{"x":2},"v":null}`, Options{}, "v_1 v_2 p.x: 1 NA NA / NA NA 2"},
		{"uneven list", `{"a":1,"v":[1]}` + "\n" + `{"a":2,"v":[1,2]}`, Options{}, "a: 1 / 2"},
		{"as Python writes NaN", `{"a":NaN,"b":"a NaN"}` + "\n" + `{"a":1,"b":"c"}`, Options{}, "a b: NA 'a NaN' / 1 'c'"},
		{"own missing cell", `{"a":"-"}` + "\n" + `{"a":3}`, Options{MissingCells: []string{"-"}}, "a: NA / 3"},
		{"order of training", `{"b":1,"c":3,"a":2}`, Options{Expect: Expect{format.Expect{Columns: []string{"a", "b"}}}}, "a b c: 2 1 3"},
		{"cut short", `{"a":1}` + "\n" + `{"a":`, Options{}, "error: in:2: the line is not one whole JSON object"},
		{"no object", `{"a":1}` + "\n3", Options{}, `error: in:2: found "3"; expected a JSON object`},
		{"indented", "{\n \"a\": 1\n}", Options{}, "error: save it as JSON Lines"},
		{"deep", strings.Repeat(`{"a":`, 40) + "1" + strings.Repeat("}", 40), Options{}, "error: limit of 32 levels"},
	})
	if got := must(readText(t, `{"id":1152921504606846977}`, Options{})).Columns[0].Text[0]; got != "1152921504606846977" {
		t.Errorf("got %s, want 2^60 + 1", got)
	}
}

func TestRandomJSONLinesComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	type record struct {
		X    float64
		Word string
	}
	var records []record
	var content strings.Builder
	for range 2000 {
		r := record{random.NormFloat64() * 1e9, []string{"a,b", `"NaN" <é>`, "😀\\", "two\nlines"}[random.IntN(4)]}
		records = append(records, r)
		must(0, json.NewEncoder(&content).Encode(r))
	}
	table := must(readText(t, content.String(), Options{}))
	for i, want := range records {
		if got := (record{table.Columns[0].Numbers[i], table.Columns[1].Text[i]}); got != want {
			t.Fatalf("row %d is %v, want %v", i, got, want)
		}
	}
}

const arffHeader = "% it's a note\n\n@RELATION 'a b'\n@attribute 'top speed' REAL\n@attribute kind{small, 'very big'} % why\n@attribute\tday date \"yyyy-MM-dd\"\n@DATA\n"

func TestARFF(t *testing.T) {
	const names = "top speed kind day: "
	checkTexts(t, []textCase{
		{"dense", arffHeader + "1.5, 'very big',2024-02-29\n% note\n\n?\tsmall\t? % last\n", Options{}, names + "1.5 'very big' '2024-02-29' / NA 'small' NA"},
		{"escapes", arffHeader + `1,'it\'s 5%',"a\\b, c"`, Options{}, names + `1 'it's 5%' 'a\b, c'`},
		{"sparse", arffHeader + "{0 2}\n{1 'very big', 2 ?}\n{}\n", Options{}, names + "2 'small' 0 / 0 'very big' NA / 0 'small' 0"},
		{"weights", arffHeader + "1,small,?,{0.5}\n{0 2}, {3}\n", Options{}, names + "1 'small' NA / 2 'small' 0"},
		{"short row", arffHeader + "1,small\n", Options{}, "error: in:8: the row has 2 values for 3 attributes"},
		{"far index", arffHeader + "{3 1}\n", Options{}, "error: in:8: found \"3 1\"; expected an attribute's number from 0 to 2"},
		{"open quote", arffHeader + "1,'small,?\n", Options{}, "error: in:8: a quote opens"},
		{"relational", "@relation r\n@attribute bag relational\n", Options{}, "error: in:2: found \"@attribute bag relational\""},
		{"no data", "@relation r\n@attribute a real\n", Options{}, "error: has no line @data"},
	})
}

func TestARFFDeclaresWhichColumnsAreLabels(t *testing.T) {
	const text = "@relation r\n@attribute grade {1,2,3}\n@attribute size numeric\n@data\n2,2\n{1 5}\n"
	r, err := NewReader(t.Context(), strings.NewReader(text), "in", Options{})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if run, err := r.Next(1); err != nil || !run.Columns[0].Nominal || run.Columns[1].Nominal {
			t.Errorf("got %+v, %v; want only the grade to be nominal", run, err)
		}
	}
}
