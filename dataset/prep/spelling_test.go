package prep_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
)

func columnOf(name string, rows int, cell func(i int) string) *dataset.Table {
	cells := make([][]string, rows)
	for i := range cells {
		cells[i] = []string{cell(i)}
	}
	return must(dataset.FromText([]string{name}, cells))
}

func listOf(name string, cells ...string) *dataset.Table {
	return columnOf(name, len(cells), func(i int) string { return cells[i] })
}

var asGiven = prep.Options{Scale: "none"}

func TestNumbersAreReadThroughTheirUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := make([]float64, 60)
	for i := range want {
		want[i] = float64(random.IntN(4000)-500) / 4
	}
	for _, forms := range [][]string{
		{"%v kg"}, {"%vkg", "%v Kg", "%v kgs"}, {"USD %v"}, {"%v EUR"}, {"R$ %v"}, {"Rs. %v"}, {"%v °C"}, {"%v m2"}, {"%v km/h"}, {"%v mg/dL", "<%v mg/dL"},
		{"%v", "%v", "<%v", ">= %v"}, {"%v year", "%v years"},
		{"%v ± 0.5", "%v+/-12"}, {"%v/100"},
	} {
		for _, mark := range []string{".", ","} {
			if mark == "," && forms[0] == "%v" {
				continue
			}
			data := columnOf("x", len(want), func(i int) string {
				return fmt.Sprintf(forms[i%len(forms)], strings.Replace(fmt.Sprint(want[i]), ".", mark, 1))
			})
			t.Run(forms[0]+mark, func(t *testing.T) {
				p, _ := fit(t, data, asGiven, gaussian)
				expectValues(t, encode(t, p, data), want...)
				expectValues(t, encode(t, p, listOf("x", "12.5")), 12.5)
				_, _, err := p.Inputs(listOf("x", "3 lb"))
				expectError(t, err, `holds "3 lb"`)
			})
		}
	}
}

func TestATargetMayHaveAUnit(t *testing.T) {
	data := columnOf("price", 40, func(i int) string { return fmt.Sprintf("USD %d.50", i) })
	data.Columns = append(data.Columns, columnOf("x", 40, func(i int) string { return fmt.Sprint(i % 3) }).Columns...)
	if kind := must(prep.Describe(data, prep.Options{}, "price")).Targets[0].Kind; kind != prep.Numbers {
		t.Fatalf("the target's kind is %d", kind)
	}
	p, _ := fit(t, data, prep.Options{}, prep.Task{Targets: []string{"price"}, Kind: prep.Numbers})
	expectValues(t, dataset.Select(must(p.Targets(data)), []int{0}), -19.5/11.543396) // the deviation of 0 to 39
}

func TestNumbersAmongWordsNeverBecomeCategories(t *testing.T) {
	for stray, others := range map[string]string{"-": "%v", "not measured": "%v", "150.5 lb": "%v kg", "1.2K": "%v", "unknown": "%v kg"} {
		for _, every := range []int{2, 5} {
			data := columnOf("x", 200, func(i int) string {
				if i%every == 1 && i > 5 {
					return stray
				}
				return fmt.Sprintf(others, float64(i)*1.5)
			})
			_, _, err := prep.Fit(data, prep.Options{}, gaussian)
			expectError(t, err, fmt.Sprintf("holds %q", stray), "data.missing_cells", "data.columns.x.kind=category", "data.ignore")
		}
	}
}

func TestALabelMeansTheSameInEverySpelling(t *testing.T) {
	for _, c := range []struct{ trained, given string }{
		{"False True", "FALSE TRUE"}, {"FALSE TRUE", "0 1"}, {"Female Male", "female MALE"}, {"STRASSE Weg", "Straße weg"}, {"2 4+", "2.0 4+"},
	} {
		trained, given := table("x "+c.trained), table("X "+c.given)
		p, _ := fit(t, trained, prep.Options{}, gaussian)
		expectValues(t, encode(t, p, given), 1, 0, 0, 1)

		for _, data := range []*dataset.Table{trained, given} {
			data.Columns = append(data.Columns, table("z 1 2").Columns...)
		}
		p, _ = fit(t, trained, prep.Options{}, prep.Task{Targets: []string{"x"}, Kind: prep.Classes})
		expectValues(t, must(p.Targets(given)), 1, 0, 0, 1)
	}
	p, _ := fit(t, table("x 0 1"), prep.Options{}, gaussian)
	expectValues(t, encode(t, p, table("x TRUE false")), 1, 0)
}

func TestTheTrainingRowsMayTellCasesApart(t *testing.T) {
	p, _ := fit(t, table("x,X CO,1 Co,0"), prep.Options{}, gaussian)
	inputs, warnings, _ := p.Inputs(table("X,x 0,Co 1,co"))
	expectValues(t, inputs, 0, 1, 0, 0, 0, 1)
	expectText(t, strings.Join(warnings, ""), `holds "co"`)
	_, _, err := p.Inputs(table("x CO"))
	expectError(t, err, `needs the column "X"`)
}

func TestNAIsALabelWhereTheColumnIsLiteral(t *testing.T) {
	const regions = "region,x NA,1 EU,NA ,3 NA,5"
	data := table(regions)
	_, _, err := prep.Fit(data, prep.Options{}, prep.Task{Targets: []string{"region"}, Kind: prep.Classes})
	expectError(t, err, `"NA" counts as missing`, "data.na_labels")

	data.Columns[0].Literal, data.Columns[1].Literal = true, true
	p, _ := fit(t, data, asGiven, gaussian)
	expectSame(t, featureNames(p), "region=EU", "region=NA", "x")
	// A later file need not say so again.
	expectValues(t, encode(t, p, table(regions)), 0, 1, 1, 1, 0, 3, 0, 0, 3, 0, 1, 5)
	expectValues(t, must(p.Missing(table(regions))), 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0)
	estimates := must(dataset.FromSlices([][]float32{{1, 0, 9}, {1, 0, 9}, {1, 0, 9}, {1, 0, 9}}))
	filled := must(p.Fill(table(regions), estimates))
	expectSame(t, filled.Columns[0].Text, "NA", "EU", "EU", "NA")
	expectSame(t, filled.Columns[1].Text, "1", "9", "3", "5")
}

func TestABlankFlagIsNotMissing(t *testing.T) {
	data := listOf("member", "yes", "", "", "yes")
	p, _ := fit(t, data, prep.Options{}, gaussian)
	expectValues(t, must(p.Missing(data)), 0, 0, 0, 0)
	estimates := dataset.Matrix{Rows: 4, Cols: 1, Data: []float32{0.9, 0.8, 0.1, 0.2}}
	expectSame(t, must(p.Fill(data, estimates)).Columns[0].Text, "yes", "", "", "yes")
	expectSame(t, must(p.Restore(estimates)).Columns[0].Text, "yes", "yes", "", "")
}

func TestFillingForAnArrayRoundsNoCell(t *testing.T) {
	p, _ := fit(t, block([]float64{1, 2}, []float64{3, 4}), asGiven, gaussian)
	filled := must(p.Fill(table("a,b 123456789.125,"), dataset.Matrix{Rows: 1, Cols: 2, Data: []float32{0, 7}}))
	expectSame(t, filled.Names(), "a", "b")
	expectSame(t, append(filled.Columns[0].Text, filled.Columns[1].Text...), "123456789.125", "7")
}

func TestFrequentIdentifiersEachGetASparseInput(t *testing.T) {
	data := columnOf("itemId", 4800, func(i int) string { return fmt.Sprint(i % 600) })
	p, _ := fit(t, data, prep.Options{}, gaussian)
	inputs, sparse := encode(t, p, data).(dataset.Sparse)
	if !sparse || p.Width() != 600 {
		t.Fatalf("there are %d inputs, and sparse is %t", p.Width(), sparse)
	}
	for i, j := range inputs.Columns {
		if int(j) != i%600 {
			t.Fatalf("row %d has the input %d", i, j)
		}
	}
}

func TestVersion1KeepsItsRulesAndItsMeaning(t *testing.T) {
	var rows [][]string
	for i := range 100 {
		rows = append(rows, []string{fmt.Sprint(i % 3), fmt.Sprint("it was a fine day ", i), fmt.Sprint(i%30, " kg"), map[bool]string{true: "yes"}[i < 10], "NA"})
		if i%2 == 0 {
			rows[i][4] = "EU"
		}
	}
	data := must(dataset.FromText([]string{"x", "remark", "mass", "flag", "region"}, rows))
	data.Columns[4].Literal = true
	p, _ := fit(t, data, prep.Options{}, prep.Task{Version: 1})
	if expectSame(t, p.Columns(), "x", "mass", "region"); p.Width() != 1+30+1 {
		t.Errorf("there are %d inputs", p.Width())
	}

	var stored prep.Pipeline
	const text = `{"version":1,"range":"(-inf, inf)","layout":["region"],"inputs":[{"name":"region","kind":"category","categories":{"labels":["EU"],"pooled":true}}]}`
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		t.Fatal(err)
	}
	data = listOf("region", "EU", "NA", "AS")
	data.Columns[0].Literal = true
	expectValues(t, encode(t, &stored, data), 1, 0, 0, 0, 0, 1)
	expectValues(t, must(stored.Missing(data)), 0, 0, 1, 1, 0, 0)
}

func TestFreeTextGivesTheWordsThatTellOfTheTarget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows [][]string
	for i := range 900 {
		note := []string{"", "leak", "crack"}[i%3]
		for range 6 {
			note += fmt.Sprintf(" z%c%cz", 'b'+random.IntN(20), 'b'+random.IntN(20))
		}
		rows = append(rows, []string{fmt.Sprint(random.Float64()), note, string("abc"[i%3]), fmt.Sprint(float64(i%3*(5-i%3*3)) + random.Float64())})
	}
	data := must(dataset.FromText([]string{"x", "note", "class", "cost"}, rows))
	for target, other := range map[string]string{"class": "cost", "cost": "class"} {
		kind := must(prep.Describe(data, prep.Options{}, target)).Targets[0].Kind
		p, _ := fit(t, data, prep.Options{Ignore: []string{other}}, prep.Task{Targets: []string{target}, Kind: kind})
		if expectText(t, fmt.Sprint(featureNames(p)), "note:leak", "note:crack"); p.Width() > 15 {
			t.Errorf("for %s, %d of 402 words are inputs", target, p.Width()-1)
		}
	}
}

func TestStraySpellingsJoinTheUsualOne(t *testing.T) {
	data := table("x,y MALE,True male.,TRUE ｍａｌｅ,FALSE female,False" + strings.Repeat(" male,true", 8))
	p, _ := fit(t, data, prep.Options{}, prep.Task{Targets: []string{"y"}, Kind: prep.Classes})
	expectSame(t, append(featureNames(p), p.Classes()...), "x=female", "x=male", "FALSE", "true")
	first := data.Select([]int{0, 1, 2, 3})
	expectValues(t, encode(t, p, first), 0, 1, 0, 1, 0, 1, 1, 0)
	expectValues(t, must(p.Targets(first)), 0, 1, 0, 1, 1, 0, 1, 0)
}

func TestDeclaredLabelsAreNoAmounts(t *testing.T) {
	data := table("route,load\n3,1\n40,2\n7,4\n3,8")
	data.Columns[0].Nominal = true
	p, _ := fit(t, data, prep.Options{}, gaussian)
	expectSame(t, featureNames(p), "route=3", "route=7", "route=40", "load")
	expectSame(t, must(prep.Describe(data, prep.Options{}, "route")).Targets[0].Classes, "3", "7", "40")
}

func TestSerialNumbersOfDatesAreRemarkedOn(t *testing.T) {
	const remark = "a spreadsheet's numbers for dates"
	_, notes := fit(t, listOf("sold", "45351", "45934", "44120"), prep.Options{}, gaussian)
	expectText(t, notes, remark)
	if _, notes = fit(t, listOf("salary", "45351", "61000", "28000"), prep.Options{}, gaussian); strings.Contains(notes, remark) {
		t.Errorf("salaries got the note %q", notes)
	}
}
