package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/run/internal/stages"
	"github.com/strata/strata/models/spec"
)

const markup = `</script><b>"x"`

func noise(rows, cols int) dataset.Matrix {
	random, m := rand.New(rand.NewPCG(3, 4)), dataset.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = random.Float32()
	}
	return m
}

// epochsOf makes a stage from the values of one metric. validation may be nil.
func epochsOf(stage, key string, train, validation []float64) (epochs []Epoch) {
	for i, v := range train {
		e := Epoch{Stage: stages.Find(&spec.Spec{Network: spec.Network{Layers: make([]spec.Layer, 3)}}, stage), Epoch: i + 1, Seconds: float64(i + 1), Rate: 0.1, Train: map[string]float64{key: v}}
		if validation != nil {
			e.Validation = map[string]float64{key: validation[i]}
		}
		epochs = append(epochs, e)
	}
	return epochs
}

// fullRun has every part, with name wherever a user's text can stand.
func fullRun(name string, classes int) Run {
	r := Run{
		Name: name, Spec: "target: " + name, Facts: []Fact{{name, name}},
		Graph: []byte(`<svg xmlns="http://www.w3.org/2000/svg" width="90" height="20"><style>body{display:none}</style></svg>`),
		Results: []Result{
			{"", "train", "error_rate", 0.01}, {"", "test", "error_rate", 0.0125}, {name, "test", "error_rate", 0.075}, {"", "", name, 3},
		},
		Epochs: slices.Concat(
			epochsOf("pretrain-1", "reconstruction_error", []float64{3}, nil),
			epochsOf("finetune", "mse", []float64{1e9, math.NaN(), 2e4, 30, math.Inf(1)}, []float64{1e9, 5, 4, 3, 2}),
			epochsOf(name, name, []float64{1e6, 1e6 + 0.001}, nil),
		),
	}
	const rows = 300
	names, labels, counts := []string{name}, make([]int, rows), make([][]int, classes)
	for i := 1; i < classes; i++ {
		names = append(names, fmt.Sprintf("a class whose name goes on and on and on, number %d", i))
	}
	for i := range counts {
		counts[i] = make([]int, classes)
		counts[i][i], counts[i][(i+1)%classes] = 12345, 17
	}
	scores := make([]float64, rows)
	for i := range labels {
		labels[i], scores[i] = i%classes, math.Exp(float64(i)/30)
	}
	r.Samples = Samples{
		Split: "test", Image: Shape{Height: 4, Width: 6},
		Filters: noise(7, 24), Originals: noise(17, 24), Reconstructions: noise(17, 24), Generated: noise(1, 24),
		Codes:     Codes{Values: noise(rows, 5), Labels: labels, Classes: names, Images: noise(rows, 24)},
		Words:     []Words{{High: []string{name}, Low: []string{name}}},
		Confusion: Confusion{Classes: names, Counts: counts},
		Targets:   []Target{{Name: name, Actual: scores, Predicted: scores}},
		Scores:    Scores{Values: scores, Threshold: 20000},
		Activity:  []Activity{Measure(0, true, noise(50, 3))},
	}
	return r
}

func written(t *testing.T, r Run) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := Write(dir, r); err != nil {
		t.Fatal(err)
	}
	return dir
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func figureFiles(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(dir, "figures"))
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// svgTexts also checks that the file is well-formed and has no NaN for a coordinate.
func svgTexts(t *testing.T, svg string) (texts []string) {
	t.Helper()
	if strings.Contains(svg, "NaN,") || strings.Contains(svg, "Inf,") {
		t.Error("a coordinate is not finite")
	}
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestWriteMakesThePageAndEveryFigure(t *testing.T) {
	dir := written(t, fullRun(markup, 3))
	want := []string{"filters.png", "generated.png", "reconstructions.png"}
	for _, name := range []string{"pretrain-1-reconstruction-error", "finetune-mse", "scores"} {
		want = append(want, name+".svg", name+".pdf")
		svgTexts(t, read(t, dir, "figures", name+".svg"))
	}
	for _, name := range []string{"codes", "code-map", "confusion", "predicted-script-b-x", "script-b-x-script-b-x"} {
		want = append(want, name+".svg", name+".pdf")
		if !slices.Contains(svgTexts(t, read(t, dir, "figures", name+".svg")), markup) {
			t.Errorf("%s.svg lacks the text %s", name, markup)
		}
	}
	if slices.Sort(want); !slices.Equal(figureFiles(t, dir), want) {
		t.Errorf("figures: %v\nwant %v", figureFiles(t, dir), want)
	}
	if _, err := png.Decode(strings.NewReader(read(t, dir, "figures", "filters.png"))); err != nil {
		t.Error(err)
	}
	page := read(t, dir, "report.html")
	if strings.Contains(page, "<b>") || strings.Contains(page, "</script>") {
		t.Error("a name became markup")
	}
	for _, sentence := range []string{"The test error rate is 1.25%, against 7.5% (" + markup + ").", "The threshold of 20000 flags 2 rows."} {
		if !strings.Contains(html.UnescapeString(page), sentence) {
			t.Errorf("the page lacks %q", sentence)
		}
	}
}

func TestPDFKeepsText(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("pdftotext is not installed")
	}
	const name = `</b>(ü\Ω`
	dir := written(t, Run{Samples: Samples{Confusion: Confusion{Classes: []string{name, "🐧"}, Counts: [][]int{{1, 0}, {0, 1}}}}})
	text, err := exec.CommandContext(t.Context(), "pdftotext", "-enc", "UTF-8", filepath.Join(dir, "figures", "confusion.pdf"), "-").Output()
	if err != nil || !bytes.Contains(text, []byte(name)) {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestSameRunSameBytes(t *testing.T) {
	a, b := written(t, fullRun("run", 3)), written(t, fullRun("run", 3))
	for _, name := range append(figureFiles(t, a), "../report.html") {
		if read(t, a, "figures", name) != read(t, b, "figures", name) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestOddRunsAreDrawn(t *testing.T) {
	nan, broken := math.NaN(), noise(9, 3)
	for i := range broken.Data {
		broken.Data[i] = float32(nan)
	}
	for name, r := range map[string]Run{
		"no finite values": {Epochs: epochsOf("finetune", "mse", []float64{nan, nan}, nil), Samples: Samples{
			Image: Shape{Height: 1, Width: 1, Channels: 3}, Filters: broken, Originals: broken, Reconstructions: broken,
			Codes: Codes{Values: broken}, Scores: Scores{Values: []float64{nan}}, Targets: []Target{{"y", []float64{1}, []float64{nan}}},
		}},
		"one row": {Samples: Samples{
			Image: Shape{Height: 300, Width: 1}, Codes: Codes{Values: noise(1, 4), Images: noise(1, 300)},
			Scores: Scores{Values: []float64{0}}, Confusion: Confusion{Classes: []string{""}, Counts: [][]int{{0}}},
		}},
		"codes of one value": {Samples: Samples{Codes: Codes{Values: noise(3, 1), Labels: []int{0, -1, 0}, Classes: []string{"a", "b"}}}},
		"extremes":           {Epochs: epochsOf("x", "y", []float64{-1e308, 1e308, 5e-324, 0}, []float64{1e-300, 1e149, 0, 0})},
		"control characters": fullRun("a\x00\n\xff\uffffb", 2),
	} {
		t.Run(name, func(t *testing.T) {
			dir := written(t, r)
			for _, file := range figureFiles(t, dir) {
				if strings.HasSuffix(file, ".svg") && len(svgTexts(t, read(t, dir, "figures", file))) == 0 {
					t.Errorf("%s is empty", file)
				}
			}
		})
	}
	if page := read(t, written(t, Run{InProgress: true}), "report.html"); !strings.Contains(page, "has not finished") || strings.Contains(page, "<section") {
		t.Error("a run that has only begun should say so, and show nothing else")
	}
}

func TestMismatchedSamplesLeaveTheOldPage(t *testing.T) {
	dir := written(t, Run{Name: "old"})
	for want, spoil := range map[string]func(*Run){
		"columns of Filters: 5, but 24": func(r *Run) { r.Filters = noise(2, 5) },
		"rows of Reconstructions":       func(r *Run) { r.Originals = dataset.Matrix{} },
		"code 2 has the label 3":        func(r *Run) { r.Codes.Labels[1] = 3 },
		"images of Codes":               func(r *Run) { r.Codes.Images = noise(2, 24) },
		"columns of Confusion":          func(r *Run) { r.Confusion.Counts[1] = nil },
		"predictions of new":            func(r *Run) { r.Targets[0].Predicted = nil },
	} {
		r := fullRun("new", 3)
		spoil(&r)
		if err := Write(dir, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !strings.Contains(read(t, dir, "report.html"), "<h1>old") {
		t.Error("the old page is gone")
	}
}

func TestFileNamesStayApartAndInTheFolder(t *testing.T) {
	taken := map[string]bool{}
	for _, c := range [][2]string{{"../A b", "a-b"}, {"a/B", "a-b-2"}, {"a b 2", "a-b-2-2"}, {"企鹅", "figure"}} {
		if got := fileName(c[0], taken); got != c[1] {
			t.Errorf("%q became %q, want %q", c[0], got, c[1])
		}
	}
}

func TestOnlyFarOutliersAreDropped(t *testing.T) {
	x, y := make([]float64, 200), make([]float64, 200)
	for i := range x {
		x[i] = float64(i)
	}
	x[0], x[199] = -100, 1000
	if n := dropOutliers(x, y); n != 1 || !math.IsNaN(y[199]) {
		t.Errorf("dropped %d", n)
	}
}

func BenchmarkWrite(b *testing.B) {
	r := fullRun("run", 10)
	for b.Loop() {
		if err := Write(b.TempDir(), r); err != nil {
			b.Fatal(err)
		}
	}
}
