package onnx

import (
	"io"
	"slices"
	"strings"
	"testing"
)

// Protocol buffers hold less than 2 GiB. All tensors here share one mebibyte.
func TestFilesOf2GiBAreRefused(t *testing.T) {
	g := newGraph()
	g.tensors = slices.Repeat([][]byte{make([]byte, 1<<20)}, 2048)
	if err := g.write(io.Discard, "encoder", nil); err == nil || !strings.Contains(err.Error(), "2 GB") {
		t.Errorf("2048 MiB give %v", err)
	}
	g.tensors = g.tensors[1:]
	if err := g.write(io.Discard, "encoder", nil); err != nil {
		t.Errorf("2047 MiB give %v", err)
	}
}

func TestNamesAreIdentifiersAndStayApart(t *testing.T) {
	g := newGraph("code")
	for _, c := range [][2]string{
		{"layer1.weights", "layer1_weights"}, {"layer1 weights", "layer1_weights_"}, {"1st", "_1st"}, {"é\xff", "__"}, {"", "_"}, {"code", "code_"},
	} {
		if got := g.name(c[0]); string(got) != c[1] {
			t.Errorf("%q became %q, want %q", c[0], got, c[1])
		}
	}
}
