package prep_test

import (
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
)

const birds = "mass,island,kind,const 10,a,x,0 30,b,y,0 NA,NA,y,0"

var classifyBirds = prep.Task{Kind: prep.Classes, Targets: []string{"3"}}

func TestColumnsAreMatched(t *testing.T) {
	named, _ := fit(t, table(birds), prep.Options{}, classifyBirds)
	unnamed, _ := fit(t, table("- 10,a,x,0 30,b,y,0 NA,NA,y,0"), prep.Options{}, classifyBirds)
	for _, c := range []struct {
		p          *prep.Pipeline
		text       string
		hasTargets bool
	}{
		{named, "mass,island,kind 50,b,y", true},
		{named, "extra,island,mass ?,b,50", false},
		{named, "- 50,b,y,0", true},
		{named, "- 50,b,0", false},
		{named, "- 50,b", false},
		{unnamed, "- 50,b,y,0", true},
		{unnamed, "- 50,b,0", false},
		{unnamed, "2,1 b,50", false},
	} {
		expectValues(t, encode(t, c.p, table(c.text)), 3, 0, 1)
		if targets, err := c.p.Targets(table(c.text)); (err == nil) != c.hasTargets {
			t.Errorf("%s: the targets gave the error %v", c.text, err)
		} else if c.hasTargets {
			expectValues(t, targets, 0, 1)
		}
	}
	inputs, warnings, _ := unnamed.Inputs(table("m,i,k,c 50,b,y,0"))
	expectValues(t, inputs, 3, 0, 1)
	expectText(t, strings.Join(warnings, ""), "by position")
}

func TestInputsRefuses(t *testing.T) {
	p, _ := fit(t, table(birds), prep.Options{}, classifyBirds)
	for text, want := range map[string]string{
		"mas,island 1,a":       `needs the column "mass", which is missing; is it "mas"?`,
		"other 1":              `columns "mass", "island"`,
		"- 1,2,3,4,5":          "5 columns to match by position, but the model was trained on 4, or 3 without the target",
		"mass,island 1,a 2x,a": `row 2: column "mass" holds "2x"`,
		"mass,island 1e39,a":   "too large",
	} {
		_, _, err := p.Inputs(table(text))
		expectError(t, err, want)
	}
	_, _, err := new(prep.Pipeline).Inputs(table(birds))
	expectError(t, err, "empty")
}

func TestMissingAndUnseenValues(t *testing.T) {
	p, notes := fit(t, table(birds), prep.Options{}, classifyBirds)
	expectText(t, notes, "missing values get the mean", "a missing one is all zeros")
	rows := table("mass,island NA,NA 30,c 10,c 10,a")
	inputs, warnings, _ := p.Inputs(rows)
	expectValues(t, inputs, 0, 0, 0, 1, 0, 0, -1, 0, 0, -1, 1, 0)
	expectSame(t, warnings, `column "island" holds "c", which the training rows did not; it is treated as missing`)
	expectValues(t, must(p.Missing(rows)), 1, 1, 1, 0, 1, 1, 0, 1, 1, 0, 0, 0)
}

func TestOnlyBoundedUnitsClip(t *testing.T) {
	train, outliers := table("x 10 30"), table("x 1020 0")
	p, _ := fit(t, train, prep.Options{}, gaussian)
	expectValues(t, encode(t, p, outliers), 100, -2)
	p, _ = fit(t, train, prep.Options{}, binary)
	inputs, warnings, _ := p.Inputs(outliers)
	expectValues(t, inputs, 1, 0)
	expectText(t, strings.Join(warnings, ""), `"x"`, "clipped")
	p, _ = fit(t, table("x 0 0.5"), prep.Options{Scale: "none"}, binary)
	_, _, err := p.Inputs(outliers)
	expectError(t, err, `row 1`, `"x" reaches 1020`)
}

func TestRunsMayHoldTextOrNumbers(t *testing.T) {
	o := prep.Options{Columns: map[string]prep.ColumnOptions{"grade": {Kind: "category"}}}
	p, _ := fit(t, table("x,rooms,grade 1,1,1.0 3,4+,2.5"), o, gaussian)
	numbers := must(dataset.FromNumbers([]string{"x", "rooms", "grade"}, [][]float64{{2.5, 1, 1}}))
	text := &dataset.Table{DecimalComma: true, Columns: []dataset.Column{
		{Name: "x", Text: []string{"2,5"}}, {Name: "rooms", Text: []string{"1"}}, {Name: "grade", Text: []string{"1,00"}},
	}}
	expectValues(t, encode(t, p, numbers), 0.5, 1, 0, 1, 0)
	expectValues(t, encode(t, p, text), 0.5, 1, 0, 1, 0)
}

func TestClassesKeepTheirSpelling(t *testing.T) {
	p, _ := fit(t, table("x,y 1,+1 2,-1 3,10 4,02 5,1.0"), prep.Options{}, prep.Task{Kind: prep.Classes, Targets: []string{"y"}})
	expectSame(t, p.Classes(), "-1", "+1", "02", "10")
	expectValues(t, must(p.Targets(table("y 2"))), 0, 0, 1, 0)
	got := must(p.Predictions(dataset.Matrix{Rows: 2, Cols: 4, Data: []float32{0, 0.9, 0.1, 0, 0, 0, 1, 1e-20}}))
	expectSame(t, got.Columns[0].Text, "+1", "02")
	expectSame(t, must(got.Column("probability_02")).Numbers, 0.1, 1)
	expectSame(t, must(got.Column("probability_10")).Numbers, 0, 1e-20)

	mixed := table("y 1 NA 7 2")
	labelled, unseen, _ := p.Labelled(mixed)
	expectSame(t, labelled, 0, 3)
	expectSame(t, unseen, 2)
	_, err := p.Targets(mixed)
	expectError(t, err, `row 2: the target "y" is missing`)
	_, err = p.Targets(mixed.Select(unseen))
	expectError(t, err, `row 3: the target "y" is "7"`)
	_, err = p.Predictions(dataset.NewMatrix(1, 3))
	expectError(t, err, "rows of 4")
	_, err = p.Predictions(dataset.Matrix{Rows: 1, Cols: 4, Data: []float32{0, float32(math.NaN()), 0, 0}})
	expectError(t, err, "NaN")
}

func TestNumericTargets(t *testing.T) {
	data := table("x,a,b 1,100,0.1 2,300,0.5 3,NA,NA")
	p, _ := fit(t, data, prep.Options{}, prep.Task{Kind: prep.Numbers, Targets: []string{"b", "a"}, High: 1})
	expectValues(t, must(p.Targets(data.Select([]int{1, 0}))), 1, 1, -1, -1)
	got := must(p.Predictions(dataset.Matrix{Rows: 1, Cols: 2, Data: []float32{0.1, -3}}))
	expectSame(t, must(got.Column("prediction_b")).Numbers, 0.32)
	expectSame(t, must(got.Column("prediction_a")).Numbers, -100)
	p, _ = fit(t, data, prep.Options{}, prep.Task{Targets: []string{"a", "b"}})
	expectSame(t, p.Columns(), "x")
	_, err := p.Targets(data)
	expectError(t, err, "predicts nothing")
}

func TestRestoreGivesTheCellsBack(t *testing.T) {
	data := table("bill,island,flag 39.1,b,0 0,a,1 46.5,b,1")
	for _, task := range []prep.Task{gaussian, binary, exponential} {
		p, _ := fit(t, data, prep.Options{Permute: true}, task)
		got := must(p.Restore(dataset.Dense(encode(t, p, data))))
		expectSame(t, got.Columns[0].Numbers, 39.1, 0, 46.5)
		expectSame(t, got.Columns[1].Text, "b", "a", "b")
		expectSame(t, got.Columns[2].Numbers, 0, 1, 1)
	}
}

func TestAnAccentCountsTheSameComposedOrNot(t *testing.T) {
	both := documents("caf\u00e9", "CAFE\u0301 cafe\u0301")
	p, _ := fit(t, both, prep.Options{}, counting)
	expectSame(t, featureNames(p), "caf\u00e9")
	expectValues(t, encode(t, p, both), 1, 2)
}

func TestDocuments(t *testing.T) {
	train := documents("The runner RUNS; running doesn't tire 42 runners.", "", "Café\xffcafé x "+strings.Repeat("z", 50), "run 猫")
	train.Columns = append(train.Columns, dataset.Column{Name: "file", Text: []string{"a", "a", "b", "b"}})
	p, _ := fit(t, train, prep.Options{}, counting)
	expectSame(t, featureNames(p), "run", "café", "runner", "tire", "猫")

	p, _ = fit(t, documents("spam spam spam eggs", "egg"), prep.Options{Vocabulary: 1}, counting)
	expectSame(t, featureNames(p), "egg")

	o := prep.Options{Vocabulary: 3}
	p, _ = fit(t, train, o, counting)
	inputs := encode(t, p, train).(dataset.Sparse)
	expectValues(t, inputs, 2, 0, 2, 0, 0, 0, 0, 2, 0, 1, 0, 0)
	expectSame(t, must(must(p.Restore(dataset.Dense(inputs))).Column("run")).Numbers, 2, 0, 0, 1)
	renamed := documents("runs and runs with zebras")
	renamed.Columns[0].Name = "body"
	expectValues(t, encode(t, p, renamed), 2, 0, 0)
	expectValues(t, encode(t, p, table("- runners")), 0, 0, 1)

	p, _ = fit(t, train, o, binary)
	expectValues(t, encode(t, p, renamed), 1, 0, 0)
	p, _ = fit(t, train, o, gaussian)
	expectValues(t, encode(t, p, renamed), math.Log(2+math.Sqrt(5)), 0, 0)
}

func TestManyGoroutines(t *testing.T) {
	p, _ := fit(t, documents("cats and dogs", "dogs"), prep.Options{}, counting)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			inputs, _, _ := p.Inputs(documents("a cat, a cat and a dog"))
			expectValues(t, inputs, 1, 2)
		})
	}
	group.Wait()
}
