package main

import (
	"fmt"
	"math/rand/v2"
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
	t.Chdir(t.TempDir())
	put(t, "wide.svm", "1 1:1 16777216:1\n0 2:1\n1 3:1\n0 4:2\n")
	cmd := process(t, "-data", "wide.svm", "-set", "data.scale=standard", "-set", "memory=100GB")
	limited := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -v 4000000 && exec "$@"`, "sh"}, cmd.Args...)...)
	limited.Env = cmd.Env
	out, _ := limited.CombinedOutput()
	mentions(t, string(out), "that ulimit leaves this process")
}

// regions writes rows whose sign of x tells the region, with a column that is no input.
func regions(t *testing.T) {
	t.Chdir(t.TempDir())
	rows := "x,z,region,note\n"
	for i := range 60 {
		rows += fmt.Sprintf("%d.5,%d.25,%s,%s\n", i%2*20-10+i%5, i%7, []string{"NA", "EU"}[i%2], []string{"null", "?", "-999", "ok"}[i%4])
	}
	put(t, "rows.csv", rows)
}

func TestNACanBeAClass(t *testing.T) {
	regions(t)
	const train = "-data rows.csv -target region -set data.ignore=[note] -set finetune.epochs=30"
	refuse(t, exitBadInput, `"NA" counts as missing`, strings.Fields(train)...)
	refuse(t, exitBadInput, "in every training row", strings.Fields(train+" -set data.na_labels=true -set data.missing_cells=[NA]")...)
	for dir, more := range map[string]string{"held": "", "streamed": " -set data.stream=true -set data.cache=cache"} {
		runLine(t, exitDone, train+" -set data.na_labels=true -out "+dir+more)
		put(t, "new.csv", "x,z,region\n-9,1,NA\n11,1,EU\n")
		if got := outputOf(t, "predict -in new.csv -run "+dir)["prediction"]; !slices.Equal(got, []string{"NA", "EU"}) {
			t.Errorf("%s predicts %q", dir, got)
		}
		out, _ := runLine(t, exitDone, "eval -in new.csv -run "+dir)
		mentions(t, out, `"rows": 2`, `"error_rate": 0,`)
	}
}

func TestWhatPassesThroughComesBackAsTypedAndInItsRow(t *testing.T) {
	regions(t)
	runLine(t, exitDone, "-data rows.csv -set data.ignore=[note,region] -set data.missing_cells=[-999,gone] -set finetune.epochs=1 -out a")
	put(t, "new.csv", "x,z,note,n\nNA,1.50,null,-999\n,,,\n2,gone,gone,N/A\n3,4,?,-999.0\n")
	out, log := runLine(t, exitDone, "impute -run a -in new.csv")
	mentions(t, log, `column "note" keeps its empty cells`)
	filled := byColumn(t, out)
	if x, z := filled["x"], filled["z"]; !near(x[0], 0, 20) || !near(x[1], 0, 20) || !near(z[2], 3, 10) || z[0] != "1.50" {
		t.Errorf("x is %q and z %q", x, z)
	}
	for _, got := range []map[string][]string{filled, outputOf(t, "encode -run a -in new.csv -keep note,n")} {
		if !slices.Equal(got["note"], []string{"null", "", "gone", "?"}) || !slices.Equal(got["n"], []string{"-999", "", "N/A", "-999.0"}) {
			t.Errorf("the kept columns are %q and %q", got["note"], got["n"])
		}
	}

	put(t, "new.csv", "x,z,id\n1,2,1234567890123456789\n")
	refuse(t, exitFailed, "which npy would round", strings.Fields("encode -run a -in new.csv -keep id -out codes.npy")...)
}

func TestFreeTextBesideNumbersIsUsed(t *testing.T) {
	t.Chdir(t.TempDir())
	random, rows := rand.New(rand.NewPCG(1, 2)), "x,review,y\n"
	for i := range 300 {
		x, liked := random.Float64(), random.IntN(2)
		rows += fmt.Sprintf("%.3f,order %d came and was %s,%.3f\n", x, i, []string{"awful", "lovely"}[liked], x+float64(liked))
	}
	put(t, "rows.csv", rows)
	// Without the words, r2 is at most 1/4.
	if r2 := summaryOf(t, "-data rows.csv -target y -set data.test_fraction=0.2 -set finetune.epochs=20").Test.Overall["r2"]; r2 < 0.9 {
		t.Errorf("r2 is %g", r2)
	}
}
