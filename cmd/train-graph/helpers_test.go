package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/strata/strata/models"
	"github.com/strata/strata/models/command"
	"github.com/strata/strata/models/run"
)

const asCommand, withStatus = "STRATA_TEST_AS_COMMAND", "then print the process's status"

const exitDone, exitFailed, exitBadInput, exitInterrupted = 0, 1, 2, 130

// TestMain lets the test binary stand in for the command, as a process that can be killed.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) == withStatus {
		code := command.Execute(context.Background(), nil, os.Args[1:], os.Stdout, os.Stderr)
		status, _ := os.ReadFile("/proc/self/status")
		fmt.Printf("%s", status)
		os.Exit(code)
	} else if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func process(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return cmd
}

type outcome struct {
	status      int
	stdout, log string
}

func call(t *testing.T, args ...string) outcome {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var stdout, stderr bytes.Buffer
	status := command.Execute(t.Context(), nil, args, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, args ...string) outcome {
	t.Helper()
	o := call(t, args...)
	if o.status != exitDone {
		t.Fatalf("%q ended with %d:\n%s", args, o.status, o.log)
	}
	return o
}

func refuse(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	if o := call(t, args...); o.status != status || !strings.Contains(o.log, want) {
		t.Errorf("%q ended with %d; expected %d and %q in:\n%s", args, o.status, status, want, o.log)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func content(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func fromJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func sameModels(t *testing.T, a, b string) {
	t.Helper()
	if content(t, a, "model.safetensors") != content(t, b, "model.safetensors") {
		t.Errorf("the models of %s and %s differ", a, b)
	}
}

func withSets(args []string, sets ...string) []string {
	args = args[:len(args):len(args)]
	for _, set := range sets {
		args = append(args, "-set", set)
	}
	return args
}

const smallSpec = `data: {source: rows.csv, target: kind, test_fraction: 0.2, validation: 0.25}
network:
  layers: [{size: 16}, {size: 3, units: linear}]
pretrain: {epochs: 4, batch: 20}
finetune: {epochs: 6, batch: 20}
`

// workshop moves to a new folder with small.yaml and rows.csv, in which each of
// three kinds of row lights up its own third of the columns.
func workshop(t *testing.T, rows, cols int) {
	t.Helper()
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	var table strings.Builder
	for j := range cols {
		fmt.Fprintf(&table, "x%d,", j)
	}
	table.WriteString("kind\n")
	for i := range rows {
		for j := range cols {
			value := 0.3 * random.Float64()
			if j%3 == i%3 {
				value += 0.7
			}
			fmt.Fprintf(&table, "%.3f,", value)
		}
		table.WriteString([]string{"ash\n", "elm\n", "oak\n"}[i%3])
	}
	put(t, "rows.csv", table.String())
	put(t, "small.yaml", smallSpec)
}

func records(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func near(cell string, want, tolerance float64) bool {
	got, err := strconv.ParseFloat(cell, 64)
	return err == nil && math.Abs(got-want) <= tolerance
}

// weightsApart returns the largest difference between two runs' weights.
func weightsApart(t *testing.T, a, b string) (most float64) {
	t.Helper()
	first, err := models.Load(a)
	if err != nil {
		t.Fatal(err)
	}
	second, err := models.Load(b)
	if err != nil {
		t.Fatal(err)
	}
	for k, p := range first.Params() {
		for i, w := range p.Value.Data {
			most = max(most, math.Abs(float64(w-second.Params()[k].Value.Data[i])))
		}
	}
	return most
}

// runLine runs a command line whose words hold no spaces, and then further words.
func runLine(t *testing.T, status int, line string, more ...string) (stdout, log string) {
	t.Helper()
	o := call(t, append(strings.Fields(line), more...)...)
	if o.status != status {
		t.Fatalf("%s %q ended with %d; want %d\n%s", line, more, o.status, status, o.log)
	}
	return o.stdout, o.log
}

func summaryOf(t *testing.T, line string, more ...string) run.Summary {
	t.Helper()
	out, _ := runLine(t, exitDone, line, more...)
	return fromJSON[run.Summary](t, out)
}

// outputOf returns a command's output by column.
func outputOf(t *testing.T, line string) map[string][]string {
	t.Helper()
	out, _ := runLine(t, exitDone, line)
	return byColumn(t, out)
}

func byColumn(t *testing.T, text string) map[string][]string {
	t.Helper()
	rows, columns := records(t, text), map[string][]string{}
	for _, row := range rows[1:] {
		for j, name := range rows[0] {
			columns[name] = append(columns[name], row[j])
		}
	}
	return columns
}

func mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func allNear(t *testing.T, name string, cells []string, tolerance float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(cells, want, func(cell string, want float64) bool { return near(cell, want, tolerance) }) {
		t.Errorf("%s is %v; want %v within %v", name, cells, want, tolerance)
	}
}
