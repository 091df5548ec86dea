package main

import (
	"context"
	"html"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/command"
)

func TestALayersNameStaysText(t *testing.T) {
	const name = `</script><b>"x"`
	workshop(t, 60, 6)
	succeed(t, "-model", "small.yaml", "-out", "run", "-set", "network.layers.0.name='"+name+"'")
	if m, err := models.Load("run"); err != nil || m.Encoder[0].Name != name {
		t.Fatalf("the model file lost the name: %v", err)
	}
	succeed(t, "graph", "-run", "run", "-out", "graph.html")
	for _, path := range []string{"run/graph.svg", "graph.html", "run/report.html"} {
		if text := content(t, path); strings.Contains(text, "<b>\"x\"") || !strings.Contains(html.UnescapeString(text), "</script><b>") {
			t.Errorf("%s does not hold the name as text", path)
		}
	}
	refuse(t, exitBadInput, `two layers are named "layer2"`, "check", "-model", "small.yaml", "-set", "network.layers.0.name=layer2")
	refuse(t, exitBadInput, "choose another", "check", "-model", "small.yaml", "-set", "network.layers.0.name=cost")
}

func TestThePictureNamesTheInputsUnits(t *testing.T) {
	workshop(t, 60, 6)
	if dot := succeed(t, "graph", "-model", "small.yaml", "-set", "network.visible=exponential").stdout; !strings.Contains(dot, "input · 6 exponential") {
		t.Error(dot)
	}
}

func TestADivergedRunSaysSoInItsReportAndBesideOthers(t *testing.T) {
	workshop(t, 60, 6)
	succeed(t, "-model", "small.yaml", "-out", "sound")
	refuse(t, exitFailed, "diverged", withSets([]string{"-model", "small.yaml", "-out", "wild"},
		"network.visible=gaussian", "finetune.method=sgd", "finetune.rate=1e6")...)
	if page := content(t, "wild/report.html"); !strings.Contains(page, "This run failed") || !strings.Contains(page, "lower finetune.rate") {
		t.Error("the report does not warn")
	}
	table := succeed(t, "compare", "sound", "wild", "-out", "").stdout
	if !strings.Contains(table, "\nsound ") || !strings.Contains(table, "\nwild (diverged) ") || !strings.Contains(table, "\nfinetune.method") {
		t.Errorf("expected a line for each run, and for each setting:\n%s", table)
	}
}

func TestCodesInAnNpyFileAreFloat32(t *testing.T) {
	workshop(t, 60, 6)
	succeed(t, "-model", "small.yaml", "-out", "run")
	succeed(t, "encode", "-run", "run", "-in", "rows.csv", "-out", "codes.npy")
	succeed(t, "encode", "-run", "run", "-in", "rows.csv", "-out", "codes.csv")
	succeed(t, "encode", "-run", "run", "-in", "rows.csv", "-out", "kept.npy", "-keep", "x0")
	if !strings.Contains(content(t, "codes.npy"), "'<f4'") || !strings.Contains(content(t, "kept.npy"), "'<f8'") {
		t.Error("expected float32 for codes alone, and float64 beside kept columns")
	}
	if codes, err := files.Read(t.Context(), "codes.npy", files.Options{}); err != nil || codes.Len() != 60 {
		t.Fatal(err)
	}
	if succeed(t, "decode", "-run", "run", "-in", "codes.npy").stdout != succeed(t, "decode", "-run", "run", "-in", "codes.csv").stdout {
		t.Error("the two files hold different codes")
	}
}

func TestEvalWarnsOfChangedData(t *testing.T) {
	workshop(t, 60, 6)
	succeed(t, "-model", "small.yaml", "-out", "run")
	if log := succeed(t, "eval", "-run", "run").log; strings.Contains(log, "warning") {
		t.Error(log)
	}
	put(t, "rows.csv", content(t, "rows.csv")+strings.Repeat("0,0,0,0,0,0,ash\n", 10))
	if log := succeed(t, "eval", "-run", "run").log; !strings.Contains(log, "has changed since the run") {
		t.Error(log)
	}
}

func TestReportDoesNotWaitForStandardInput(t *testing.T) {
	workshop(t, 60, 6)
	training := process(t, "-model", "small.yaml", "-data", "-", "-out", "run")
	training.Stdin = strings.NewReader(content(t, "rows.csv"))
	if log, err := training.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	if log, err := process(t, "report", "run").CombinedOutput(); err != nil || !strings.Contains(string(log), "came from standard input") {
		t.Errorf("%v: %s", err, log)
	}
}

func TestAnInterruptedReportKeepsTheLastOne(t *testing.T) {
	workshop(t, 60, 6)
	succeed(t, "-model", "small.yaml", "-out", "run")
	before := content(t, "run/report.html")
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if status := command.Execute(ctx, nil, []string{"report", "run"}, io.Discard, io.Discard); status != exitInterrupted || content(t, "run/report.html") != before {
		t.Errorf("the status is %d, or the report was replaced", status)
	}
}

func TestWrongPathsAndUselessFlagsAreBadInput(t *testing.T) {
	workshop(t, 60, 6)
	succeed(t, "-model", "small.yaml", "-out", "run")
	refuse(t, exitBadInput, "a file is in the way", "-model", "small.yaml", "-out", "rows.csv")
	refuse(t, exitBadInput, "is not a run's folder", "resume", "run/model.safetensors")
	refuse(t, exitBadInput, "create its folder", "export", "-run", "run", "-out", "absent/model.onnx")
	refuse(t, exitBadInput, "create its folder", "graph", "-run", "run", "-out", "absent/graph.svg")
	refuse(t, exitBadInput, "no file to describe", "encode", "-run", "run", "-in", "curves", "-set", "data.delimiter=tab")
	refuse(t, exitBadInput, "have no use", "eval", "-run", "run", "-temperatures", "0", "-chains", "5")
	refuse(t, exitBadInput, "layer 0 was asked for", "encode", "-run", "run", "-in", "rows.csv", "-layer", "0")
	if err := os.Remove("run/summary.json"); err != nil {
		t.Fatal(err)
	}
	refuse(t, exitBadInput, "`train-graph resume run`", "resume", "run", "-epochs", "1")
}

func TestAWrongFlagIsLoggedAsJSONToo(t *testing.T) {
	if line := fromJSON[map[string]string](t, call(t, "-log", "json", "-modle", "x").log); !strings.Contains(line["msg"], "-model?") {
		t.Error(line)
	}
}
