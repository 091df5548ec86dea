package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/strata/strata/models/experiment"
)

func TestReproduceListsAndRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("STRATA_DATA", "empty")
	lines := strings.Split(succeed(t, "reproduce").stdout, "\n")
	for i, e := range experiment.All() {
		if line := lines[i+1]; !strings.HasPrefix(line, e.Name+" ") || !strings.Contains(line, e.Cost) {
			t.Errorf("%s is listed as %q", e.Name, line)
		}
	}
	refuse(t, exitBadInput, "did you mean faces?", "reproduce", "curves", "facse")
	refuse(t, exitBadInput, "go with an experiment's name", "reproduce", "-quick")
	refuse(t, exitBadInput, "epochs", "reproduce", "curves", "-set", "finetune.epoch=1")
	refuse(t, exitFailed, filepath.Join("empty", "abalone"), "reproduce", "abalone")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("a refused command wrote %v", left)
	}
}

func TestReproducePrintsThePageThatItWrites(t *testing.T) {
	workshop(t, 30, 9)
	o := succeed(t, withSets([]string{"reproduce", "s2", "-quick", "-out", "out"},
		"data={source: rows.csv, test: rows.csv}", "network.layers=[{size: 2}]", "pretrain.epochs=1", "finetune.epochs=1")...)
	pages, _ := filepath.Glob("out/s2-quick-*/results.md")
	if len(pages) != 1 || content(t, pages[0])+"\n" != o.stdout || !strings.Contains(o.stdout, "Reduced") || !strings.Contains(o.stdout, "Changed from the recipe") {
		t.Errorf("wrote %q, and printed\n%s", pages, o.stdout)
	}
}
