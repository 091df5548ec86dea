package main

import (
	"os"
	"strings"
	"testing"
)

func TestAFolderLikeMNISTsBringsItsTestRows(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("digits", 0o777); err != nil {
		t.Fatal(err)
	}
	for split, pairs := range map[string]int{"train": 10, "t10k": 3} {
		count := "\x00\x00\x00" + string(rune(2*pairs))
		put(t, "digits/"+split+"-images-idx3-ubyte", "\x00\x00\x08\x03"+count+"\x00\x00\x00\x01\x00\x00\x00\x02"+strings.Repeat("\x00\xff\xff\x00", pairs))
		put(t, "digits/"+split+"-labels-idx1-ubyte", "\x00\x00\x08\x01"+count+strings.Repeat("\x03\x07", pairs))
	}
	out, _ := runLine(t, exitDone, "check -data digits -target label")
	mentions(t, out, "20 to train, 6 to test")
}

func TestLIBSVMShardsHaveTheirLabelForTheTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "1.svm", strings.Repeat("1 1:2\n0 2:3\n", 10))
	put(t, "2.svm", strings.Repeat("1 1:4\n0 2:1\n", 10))
	out, _ := runLine(t, exitDone, "check -data *.svm")
	mentions(t, out, "40 to train", "classifier")
}
