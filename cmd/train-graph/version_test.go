package main

import (
	"regexp"
	"testing"
)

func TestVersionNamesTheBuildAndTheKernel(t *testing.T) {
	cmd := process(t, "--version", "-threads", "1")
	cmd.Env = append(cmd.Env, "STRATA_KERNEL=go")
	line, err := cmd.Output()
	if !regexp.MustCompile(`^train-graph \S+, go\S+, \w+/\w+, kernel go, 1 thread\n$`).Match(line) {
		t.Errorf("got %q and %v", line, err)
	}
}
