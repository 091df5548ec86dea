package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestTestRowsNeverBecomeTrainingRows(t *testing.T) {
	workshop(t, 60, 6)
	runLine(t, exitDone, "-model small.yaml -out a")
	if _, log := runLine(t, exitDone, "resume a -epochs 1 -out same"); strings.Contains(log, "may have trained") {
		t.Errorf("an unchanged file got a warning:\n%s", log)
	}
	const leak = "other test rows than those of"
	refuse(t, exitBadInput, leak, "resume", "a", "-epochs", "1", "-set", "seed=5")
	refuse(t, exitBadInput, leak, "resume", "a", "-epochs", "1", "-set", "data.test_fraction=0.5")
	runLine(t, exitDone, "-model small.yaml -set data.test_fraction=0 -out untested")

	lines := strings.SplitAfter(content(t, "rows.csv"), "\n")
	slices.Sort(lines[1:])
	put(t, "rows.csv", strings.Join(lines, ""))
	refuse(t, exitBadInput, leak, "resume", "a", "-epochs", "1")
	_, log := runLine(t, exitDone, "-model small.yaml -set network.from=a/model.safetensors -set pretrain.method=rbm -out from")
	mentions(t, log, leak)
	_, log = runLine(t, exitDone, "resume untested -epochs 1 -out further")
	mentions(t, log, "other validation rows than those of")

	report := content(t, "a", "report.html")
	refuse(t, exitBadInput, "the data has changed", "report", "a")
	if content(t, "a", "report.html") != report {
		t.Error("the report was drawn again on other rows")
	}
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skip("this system has no links:", err)
	}
}

func TestOutputNeverReplacesTheData(t *testing.T) {
	workshop(t, 30, 6)
	runLine(t, exitDone, "-model small.yaml -out a")
	rows := content(t, "rows.csv")
	put(t, "new.csv", rows)
	link(t, "new.csv", "link.csv")
	for _, line := range []string{
		"encode -in new.csv -out ./new.csv", "impute -in new.csv -out new.csv", "encode -in link.csv -out new.csv", "encode -in new.csv -out link.csv",
		"encode -in ne*.csv -out new.csv", "encode -in new.csv -out rows.csv", "search -in rows.csv -query new.csv -out new.csv",
	} {
		refuse(t, exitBadInput, "would overwrite", append(strings.Fields(line), "-run", "a")...)
	}
	if content(t, "new.csv") != rows || content(t, "rows.csv") != rows {
		t.Error("a file has changed")
	}
	for range 2 { // an earlier result may be replaced
		runLine(t, exitDone, "encode -run a -in new.csv -out codes.csv")
	}
}

func TestTheCacheSeesBehindLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"store", "notes"} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	link(t, "../store", filepath.Join("notes", "linked"))
	link(t, ".", filepath.Join("store", "circle"))
	for n, word := range []string{"apples", "pears", "plums"} {
		put(t, filepath.Join("store", word+".txt"), "a basket of ripe "+word)
		if n > 0 {
			out, _ := runLine(t, exitDone, "check -data notes -set data.stream=true -set data.cache=cache")
			mentions(t, out, []string{1: "2 to train", 2: "3 to train"}[n])
		}
	}
}

func TestAnAddressLimitGivesARefusal(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports the limit")
	}
	workshop(t, 30, 6)
	cmd := process(t, "-model", "small.yaml", "-set", "network.layers=[{size: 12000}, {size: 12000}]", "-set", "memory=100GB")
	limited := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -v 4000000 && exec "$@"`, "sh"}, cmd.Args...)...)
	limited.Env = cmd.Env
	out, _ := limited.CombinedOutput()
	mentions(t, string(out), "that ulimit leaves this process")
}
