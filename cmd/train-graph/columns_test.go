package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// awkwardTable has gaps, dates with zones, labels that are numbers or truths, a flag, and a column named as an output.
func awkwardTable(strangers bool) string {
	text := "score,when,colour,cylinders,sold,tick,stamp,price,grade\n"
	for i := range 90 {
		row := []string{
			fmt.Sprint(float64(i*i%17) / 4), fmt.Sprintf("%d-%02d-%02d", 1999+i%3, 1+i%12, 1+i*7%28) + []string{"", " 13:05:00", "T01:30:00-05:30"}[i%3],
			[]string{"red", "green", "dark blue", ""}[i%4], []string{"4", "6", "8"}[i/2%3], []string{"TRUE", "FALSE"}[i/3%2], []string{"x", "", ""}[i/5%3],
			fmt.Sprint(1.7e9 + float64(i*37%101)/4), fmt.Sprint(100 + i*i%17*3 + i%4*9 + i%7), []string{"good", "poor"}[i%4/2],
		}
		if i%10 == 9 {
			row[i/10%4] = ""
		} else if strangers && i%10 == 4 {
			row[2+i/10%2] = "5"
		}
		text += strings.Join(row, ",") + "\n"
	}
	return text
}

func TestExportedColumnsGiveTheCommandsAnswers(t *testing.T) {
	run, tables := python(t, "columns.py"), storedTables(t)
	t.Chdir(t.TempDir())
	put(t, "rows.csv", awkwardTable(false))
	put(t, "new.csv", awkwardTable(true))
	for name, flags := range map[string]string{
		"regressor": "-target price", "classifier": "-target grade", "detector": "", "plain": "-set score.method=reconstruction",
		"series": "-set data.window=3 -set data.ignore=[when]",
	} {
		runLine(t, exitDone, "-data rows.csv -set data.columns.cylinders.kind=category -set finetune.epochs=3 -out "+name+" "+flags)
		tables[name] = "new.csv"
	}
	refuse(t, exitBadInput, "only a regressor", "export", "-run", "classifier", "-columns", "-interval", "0.8", "-out", "no.onnx")
	var args []string
	exports := map[string]string{}
	for model, table := range tables {
		if filepath.IsAbs(model) && (strings.Contains(content(t, model), `\"missing_cells\"`) || strings.Contains(content(t, model), `\"length\":`)) {
			continue // pandas knows no cells of ours for gaps, and these rows are not in the order of their time
		}
		file := fmt.Sprint(len(args), ".onnx")
		if o := call(t, "export", "-run", model, "-columns", "-out", file); o.status == exitDone {
			args, exports[file] = append(args, file, table), model
		} else if !strings.Contains(o.log, "free text") {
			t.Errorf("%s: %s", model, o.log)
		}
	}
	compared := map[string]int{}
	for file, outputs := range fromJSON[map[string]map[string][][]any](t, run(args...)) {
		model := exports[file]
		for output, rows := range outputs {
			output = strings.TrimPrefix(output, "output_")
			subcommand, prefix := "predict", output
			switch output {
			case "reconstruction": // whose categories are scores, as in any export
				continue
			case "code":
				subcommand = "encode"
			case "score", "anomaly":
				subcommand = "score"
			case "label":
				prefix = "prediction"
			case "lower", "upper":
				subcommand = "predict -interval 0.9"
			case "prediction":
				if outputs["label"] != nil {
					prefix = "probability_"
				}
			}
			printed, _ := runLine(t, exitDone, subcommand, "-run", model, "-in", tables[model])
			want, wrong := records(t, printed), 0
			first := slices.IndexFunc(want[0], func(name string) bool { return strings.HasPrefix(name, prefix) })
			for i, row := range rows {
				for j, got := range row {
					cell := want[i+1][first+j]
					if x, isNumber := got.(float64); isNumber && !near(cell, x, 2e-3*(1+math.Abs(x))) || !isNumber && got != cell {
						wrong++
					}
				}
			}
			// One row of the training file may lie on the threshold.
			if compared[output]++; wrong > map[string]int{"anomaly": 1}[output] || len(rows) != len(want)-1 {
				t.Errorf("%s of %s: %d values differ: %.300s\n%.300s", output, model, wrong, fmt.Sprint(rows), printed)
			}
		}
	}
	if len(compared) != 7 {
		t.Errorf("only these outputs were compared: %v", compared)
	}
}

// Pandas keeps the space after a comma, and a gap makes it write long ids with a fraction.
func TestExportedLabelsAreKnownAsPandasSpellsThem(t *testing.T) {
	run := python(t, "columns.py")
	t.Chdir(t.TempDir())
	text := "x,colour,shop\n"
	for i := range 40 {
		text += fmt.Sprintf("%d, %s,%s\n", i*i%17, []string{"red", "green", "blue", "?"}[i%4], []string{"123456789", "123456790", ""}[i%3])
	}
	put(t, "rows.csv", text)
	runLine(t, exitDone, "-data rows.csv -set data.columns.shop.kind=category -set data.window=3 -set finetune.epochs=1 -out run")
	if _, log := runLine(t, exitDone, "export -run run -columns -out run.onnx"); strings.Count(log, "comes back") != 2 {
		t.Errorf("expected a note for each column of labels, and none for its earlier rows:\n%s", log)
	}
	printed, _ := runLine(t, exitDone, "score -run run -in rows.csv")
	got := fromJSON[map[string]map[string][][]float64](t, run("run.onnx", "rows.csv"))["run.onnx"]["score"]
	for i, want := range records(t, printed)[1:] {
		if !near(want[0], got[i][0], 1e-3) {
			t.Fatalf("row %d scores %g, and %s by the command", i+1, got[i][0], want[0])
		}
	}
}

func TestListInPlaceOfANumberIsNamedWithItsRow(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "rows.csv", awkwardTable(false))
	runLine(t, exitDone, "-data rows.csv -set data.ignore=[when,colour,cylinders,sold,tick,stamp,grade] -set finetune.epochs=1 -out run")
	put(t, "new.jsonl", `{"score": 1, "price": 120}`+"\n"+`{"score": 1, "price": [1,2]}`+"\n")
	refuse(t, exitBadInput, `new.jsonl:2: column "price" holds "[1,2]"`, "score", "-run", "run", "-in", "new.jsonl")
}
