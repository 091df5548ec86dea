package main

import (
	"fmt"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"
)

// blobs moves to a new folder with blobs.csv: a label, and then 12 x 12 pixels of so many
// channels, with a bright oblong that lies or stands anywhere.
func blobs(t *testing.T, rows, channels int) {
	t.Helper()
	t.Chdir(t.TempDir())
	random, table := rand.New(rand.NewPCG(1, 2)), strings.Builder{}
	table.WriteString("label")
	for j := range 144 * channels {
		fmt.Fprint(&table, ",pixel", j)
	}
	for i := range rows {
		height, width := 3+3*(i%2), 6-3*(i%2)
		top, left := random.IntN(13-height), random.IntN(13-width)
		table.WriteString([]string{"\nlying", "\nstanding"}[i%2])
		for j := range 144 * channels {
			value := 0
			if y, x := j/channels/12-top, j/channels%12-left; min(y, x) >= 0 && y < height && x < width {
				value = 240 - 50*(j%channels) + random.IntN(15)
			}
			fmt.Fprint(&table, ",", value)
		}
	}
	put(t, "blobs.csv", table.String()+"\n")
}

func TestImagesGetAConvolutionalNetwork(t *testing.T) {
	for _, channels := range []int{1, 3} {
		blobs(t, 150, channels)
		out, log := runLine(t, exitDone, "-data blobs.csv -target label -set data.test_fraction=0.3 -set finetune.epochs=15 -out first")
		mentions(t, log, fmt.Sprintf("network: 12×12×%d-12×12×32-6×6×32-6×6×64-3×3×64-128-2 classifier", channels),
			fmt.Sprint(9*channels*32+32+9*32*64+64+9*64*128+128+128*2+2, " parameters"))
		if errors := fromJSON[struct{ Test map[string]any }](t, out).Test["error_rate"].(float64); errors > 0.05 {
			t.Errorf("%d channels: the error rate is %g", channels, errors)
		}
		mentions(t, content(t, "first", "report.html"), "32 filters of 3 × 3 pixels")
	}
	_, log := runLine(t, exitDone, "-data blobs.csv -target label -set network.from=first -set finetune.epochs=1 -set finetune.head_epochs=1 -out second")
	mentions(t, log, "3×3×64-128-2 classifier")
	runLine(t, exitDone, "resume first -epochs 1 -out third")
	_, log = runLine(t, exitDone, "-data blobs.csv -set data.ignore=[label] -code 3 -set finetune.epochs=1 -set pretrain.epochs=1 -out codes")
	mentions(t, log, "12×12×3-6×6×32-3×3×64-128-3 autoencoder", "pretrain-2: 64 rectified filters")
	_, log = runLine(t, exitDone, "check -data blobs.csv -target label -set network.layers.1.size=7") // where the usual choice pools
	mentions(t, log, "dense layers")
	spec, _ := runLine(t, exitDone, "init -data blobs.csv -target label -set data.permute=true")
	if strings.Contains(spec, "conv") {
		t.Errorf("shuffled pixels get a convolution:\n%s", spec)
	}
}

func TestAConvolutionalDeepBeliefNetDrawsImages(t *testing.T) {
	blobs(t, 20, 1)
	put(t, "dbn.yaml", `data: {source: blobs.csv, ignore: [label]}
network: {layers: [{kind: conv, size: 2, kernel: 4, stride: 4}, {kind: conv, size: 3, padding: 0}], head: none}
pretrain: {epochs: 2, bias_from_data: true}
`)
	_, log := runLine(t, exitDone, "-model dbn.yaml -out dbn")
	mentions(t, log, "12×12×1-3×3×2-1×1×3 stack", "pretrain-2: 3 binary filters, rbm")
	metrics, _ := runLine(t, exitDone, "eval -run dbn -in blobs.csv")
	mentions(t, metrics, "log_likelihood")
	runLine(t, exitDone, "sample -run dbn -n 4 -out drawn.png")
	if _, err := png.Decode(strings.NewReader(content(t, "drawn.png"))); err != nil {
		t.Error(err)
	}
}

// A dropout of 0 makes the same layers a general network.
func TestWindowsAreTheSameInAStackAndInAGeneralNetwork(t *testing.T) {
	blobs(t, 20, 1)
	put(t, "stack.yaml", `data: {source: blobs.csv, ignore: [label], shape: [1, 48, 3]}
network:
  layers: [{kind: conv, size: 4, kernel: 5, stride: 2}, {kind: average-pool, kernel: 3}, {kind: conv, size: 2}, {kind: pool}, {size: 3}]
pretrain: {method: rbm, epochs: 2}
finetune: {epochs: 2}
`)
	stack := summaryOf(t, "-model stack.yaml -out stack").Train.Overall["squared_error"]
	general := summaryOf(t, "-model stack.yaml -set network.layers.4.dropout=0 -out general").Train.Overall["squared_error"]
	if !near(fmt.Sprint(general), stack, 1e-4*stack) {
		t.Errorf("the squared error is %g in a stack, and %g in a general network", stack, general)
	}
}

func TestWindowsThatDoNotFitAreRefusedWithTheirLine(t *testing.T) {
	blobs(t, 10, 1)
	for layer, want := range map[string]string{
		"{kind: conv, size: 2, kernel: 7, padding: 0}":              "a kernel of 7 does not fit into 6 x 6",
		"{kind: conv, size: 2, kernel: 7, padding: 0, norm: batch}": "a kernel of 7 does not fit into 6 x 6",
		"{kind: conv, size: 2, padding: 3}":                         "the padding is 3; expected from 0 to 2",
		"{kind: conv, size: 2, padding: valid}":                     "same, or a number of pixels",
		"{kind: conv, size: 3, add: input}":                         "6 x 6 x 3 values",
		"{kind: conv}":                                              "has no size",
		"{kind: pool, size: 2}":                                     "size does not apply",
		"{size: 2, kernel: 3}":                                      "kernel does not apply",
	} {
		put(t, "bad.yaml", "data: {source: blobs.csv, target: label}\nnetwork:\n  head: classifier\n  layers:\n    - {kind: pool}\n    - "+layer+"\n")
		_, log := runLine(t, exitBadInput, "check -model bad.yaml")
		mentions(t, log, "bad.yaml:6:", want)
	}
	refuse(t, exitBadInput, "whose product is the 144 inputs", "-data", "blobs.csv", "-target", "label", "-set", "data.shape=[12, 13]")
}
