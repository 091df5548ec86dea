package main

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/strata/strata/models/run"
)

// python returns a function that runs a script of testdata, wherever the test has moved to.
func python(t *testing.T, name string) func(args ...string) string {
	t.Helper()
	script, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	} else if os.Getenv("STRATA_PYTHON") == "" {
		t.Skip("STRATA_PYTHON names no Python with tensorboard, pandas and onnxruntime")
	}
	return func(args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), os.Getenv("STRATA_PYTHON"), append([]string{script}, args...)...)
		cmd.Stderr = t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
}

func TestTensorBoardReadsTheEvents(t *testing.T) {
	read := python(t, "events.py")
	workshop(t, 60, 6)
	plain := "-model small.yaml -set finetune.method=sgd -set finetune.rate=0.5 -set finetune.momentum=0 -set finetune.batch=60 -out "
	runLine(t, exitDone, plain+"watched -set tensorboard=true")
	runLine(t, exitDone, plain+"plain")
	sameModels(t, "watched", "plain")
	events := fromJSON[map[string][]struct{ Step, Sum, Count float64 }](t, read("watched/tensorboard"))
	epochs, err := run.ReadEpochs("watched")
	if err != nil || len(epochs) != 14 {
		t.Fatal(len(epochs), err)
	}
	for _, e := range epochs {
		for name, want := range e.Validation {
			if got := events[e.Stage+"/"+name+"/validation"][e.Epoch-1]; got.Step != float64(e.Epoch) || got.Sum != float64(float32(want)) {
				t.Errorf("%s of %s, epoch %d: got %v, want %g", name, e.Stage, e.Epoch, got, want)
			}
		}
	}
	// An epoch is one step of plain descent.
	weights, gradients := events["finetune/layer1.weights"], events["finetune/layer1.weights/gradient"]
	if len(weights) != 6 || len(gradients) != 6 || len(events["pretrain-1/layer1.weights/gradient"]) != 4 {
		t.Fatalf("the events are %v", events)
	}
	for i := 1; i < len(weights); i++ {
		if moved := weights[i-1].Sum - weights[i].Sum; moved == 0 || math.Abs(moved-0.5*gradients[i].Sum) > 1e-5 || gradients[i].Count != 6*16 {
			t.Errorf("epoch %d: the weights moved by %g, and the gradient is %v", i+1, moved, gradients[i])
		}
	}
}
