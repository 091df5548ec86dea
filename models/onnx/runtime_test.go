package onnx_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/strata/strata/models/onnx"
)

// result is what testdata/run_exports.py says of a file.
type result struct {
	Error, Checksum string
	Ports           []string
	Metadata        map[string]string
	Rows            [][]string
	Shapes          map[string][]int
	Values          map[string][]float32
}

func python(t *testing.T) string {
	path := os.Getenv("STRATA_PYTHON")
	if path == "" {
		t.Skip("STRATA_PYTHON names no Python with onnx, onnxruntime and safetensors")
	}
	return path
}

func readResult(t *testing.T, stem string) (r result) {
	t.Helper()
	check(json.Unmarshal(must(os.ReadFile(stem+".result.json")), &r))
	if r.Error != "" {
		t.Fatal(r.Error)
	}
	return r
}

func TestPythonAgrees(t *testing.T) {
	interpreter, dir, cases := python(t), t.TempDir(), allCases()
	stem := func(i int) string { return filepath.Join(dir, strconv.Itoa(i)) }
	notes := make([][]string, len(cases))
	for i, c := range cases {
		var file bytes.Buffer
		var err error
		if notes[i], err = onnx.Export(&file, c.model, c.part); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		var cells [][]string
		for _, row := range c.input {
			cells = append(cells, strings.Fields(strings.Trim(fmt.Sprint(row), "[]")))
		}
		check(os.WriteFile(stem(i)+".onnx", file.Bytes(), 0o600))
		check(os.WriteFile(stem(i)+".json", must(json.Marshal(cells)), 0o600))
	}
	saved := cases[len(cases)-1].model
	check(saved.Save(filepath.Join(dir, "model.safetensors")))
	if output, err := exec.CommandContext(t.Context(), interpreter, "testdata/run_exports.py", dir).CombinedOutput(); err != nil || len(output) > 0 {
		t.Fatalf("%v\n%s", err, output)
	}

	worst := 0.0
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r := readResult(t, stem(i))
			worst = max(worst, compare(t, r.Rows, c))
			checkDescription(t, r, c, notes[i])
		})
	}
	t.Logf("%d exports; the largest difference is %.2g", len(cases), worst)

	t.Run("safetensors", func(t *testing.T) {
		r := readResult(t, filepath.Join(dir, "model"))
		if r.Metadata["format"] != "strata-model" || r.Metadata["sha256"] != r.Checksum || len(r.Values) != len(saved.Params()) {
			t.Errorf("got %d tensors, the checksum %s and %v", len(r.Values), r.Checksum, r.Metadata)
		}
		for _, p := range saved.Params() {
			shape := []int{p.Value.Rows, p.Value.Cols}
			if p.Bias {
				shape = shape[1:]
			}
			if !slices.Equal(r.Shapes[p.Name], shape) || !slices.Equal(r.Values[p.Name], p.Value.Data) {
				t.Errorf("%s differs; its shape is %v", p.Name, r.Shapes[p.Name])
			}
		}
	})
}

// compare returns the largest difference, as a share of the value's distance
// from its column's centre or of that column's unit, whichever is more.
func compare(t *testing.T, got [][]string, c testCase) (worst float64) {
	if len(got) != len(c.want) || len(got[0]) != len(c.want[0]) {
		t.Fatalf("got %d rows of %d, want %d of %d", len(got), len(got[0]), len(c.want), len(c.want[0]))
	}
	for i, row := range c.want {
		for j, want := range row {
			centre, unit := 0.0, 1.0
			if c.steps != nil {
				if centre, unit = c.steps[j].Shift, c.steps[j].Scale; c.steps[j].Spread != 0 {
					centre, unit = c.steps[j].Center, c.steps[j].Spread
				}
			}
			difference := math.Abs(must(strconv.ParseFloat(got[i][j], 64))-want) / max(unit, math.Abs(want-centre))
			if worst = max(worst, difference); !(difference <= c.tolerance) {
				t.Fatalf("row %d, column %d: got %s, want %g", i+1, j+1, got[i][j], want)
			}
		}
	}
	return worst
}

func checkDescription(t *testing.T, r result, c testCase, notes []string) {
	names := map[onnx.Part][2]string{
		onnx.Encoder: {"input", "code"}, onnx.Decoder: {"code", "reconstruction"},
		onnx.Autoencoder: {"input", "reconstruction"}, onnx.Predictor: {"input", "prediction"},
	}[c.part]
	for k, width := range []int{len(c.input[0]), len(c.want[0])} {
		element := "float"
		if c.wide && names[k] != "code" && (names[k] != "prediction" || c.steps != nil) {
			element = "double"
		}
		if want := fmt.Sprintf("%s tensor(%s) ['batch', %d]", names[k], element, width); r.Ports[k] != want {
			t.Errorf("got the port %s, want %s", r.Ports[k], want)
		}
	}
	if r.Metadata["part"] != string(c.part) || r.Metadata["head"] != string(c.model.Head()) || r.Metadata["metadata.author"] != "Zoë" {
		t.Errorf("got the metadata %v", r.Metadata)
	}
	lists := map[string][]string{"notes": notes, "input_columns": c.inputColumns, "output_columns": c.outputColumns}
	if c.model.Preprocessing != nil && c.part == onnx.Predictor {
		lists["classes"] = c.model.Preprocessing.Classes()
	}
	for key, want := range lists {
		var got []string
		if text, ok := r.Metadata[key]; ok {
			check(json.Unmarshal([]byte(text), &got))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}
