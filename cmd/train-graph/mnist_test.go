package main

import (
	"os"
	"testing"

	"github.com/strata/strata/models/run"
)

func needData(t *testing.T) {
	t.Helper()
	if os.Getenv("STRATA_DATA") == "" {
		t.Skip("STRATA_DATA is not set")
	}
	t.Chdir(t.TempDir())
}

// The presets of the appendix's methods, on a tenth of the digits and with narrower layers.
func TestEachMethodsFrozenFeaturesBeatUntrainedOnes(t *testing.T) {
	needData(t)
	frozenError := func(preset string, sets ...string) float64 {
		dir := t.TempDir()
		succeed(t, withSets(withSets([]string{"-model", preset, "-out", dir}, "data.rows=7000", "data.validation=1000",
			"network.layers.0.size=150", "network.layers.1.size=150", "finetune.head_epochs=10", "finetune.steps=1"), sets...)...)
		epochs, err := run.ReadEpochs(dir)
		if err != nil {
			t.Fatal(err)
		}
		return epochs[len(epochs)-2].Validation["error_rate"] // the last of the head alone
	}
	untrained := frozenError("mnist-autoassociators", "pretrain.method=none")
	for _, preset := range []string{"mnist-dbn", "mnist-autoassociators", "mnist-supervised", "mnist-partially-supervised"} {
		if got := frozenError(preset); got > 0.12 || got > 0.75*untrained {
			t.Errorf("%s: %g of the digits are wrong, and %g with untrained features", preset, got, untrained)
		}
	}
}

// The main job, cut short.
func TestPretrainingHelpsTheDeepAutoencoder(t *testing.T) {
	testError := func(sets ...string) float64 {
		dir := t.TempDir()
		succeed(t, withSets(withSets([]string{"-model", "deepae.yaml", "-out", dir}, "data.rows=5000", "finetune.epochs=3"), sets...)...)
		summary, err := run.ReadSummary(dir)
		if err != nil {
			t.Fatal(err)
		}
		return summary.Test.Overall["squared_error"]
	}
	if with, without := testError(), testError("pretrain.method=none"); with > 0.7*without {
		t.Errorf("the test error is %g with pretraining, and %g without", with, without)
	}
}
