package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset/files"
)

// publicData returns a public data set's path, and moves to a fresh folder.
func publicData(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv("STRATA_DATA") == "" || testing.Short() {
		t.Skip("needs STRATA_DATA, and no -short")
	}
	path, err := filepath.Abs(filepath.Join(os.Getenv("STRATA_DATA"), name))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	return path
}

// divide writes train.csv and test.csv, each with the header's lines.
func divide(t *testing.T, path string, header int, tests func(row int) bool) {
	lines := slices.Collect(strings.Lines(content(t, path)))
	parts := map[bool][]string{false: slices.Clone(lines[:header]), true: slices.Clone(lines[:header])}
	for i, line := range lines[header:] {
		side := tests(i)
		parts[side] = append(parts[side], line)
	}
	put(t, "train.csv", strings.Join(parts[false], ""))
	put(t, "test.csv", strings.Join(parts[true], ""))
}

func TestPublicPredictors(t *testing.T) {
	third := func(row int) bool { return row%3 == 2 }
	for _, c := range []struct {
		file, target, metric string
		header               int
		tests                func(row int) bool
		most                 float64
	}{
		{"abalone/abalone.data", "9 -set finetune.epochs=10", "mse", 0, func(row int) bool { return row >= 3133 }, 4.4},
		{"penguins/penguins.csv", "species", "error_rate", 1, third, 0.04},
		{"wine-quality/winequality-red.csv", "quality", "mse", 1, third, 0.435},
	} {
		t.Run(filepath.Dir(c.file), func(t *testing.T) {
			divide(t, publicData(t, c.file), c.header, c.tests)
			s := summaryOf(t, "-data train.csv -test test.csv -target "+c.target)
			if got, ok := s.Test.Overall[c.metric]; !ok || got > c.most {
				t.Errorf("the test figures are %v; want %s at most %v", s.Test.Overall, c.metric, c.most)
			}
		})
	}
	t.Run("dna", func(t *testing.T) {
		path := publicData(t, "dna/dna.scale")
		if got, ok := summaryOf(t, "-set finetune.epochs=8 -data", path, "-test", path+".t").Test.Overall["error_rate"]; !ok || got > 0.06 {
			t.Errorf("the test error is %v; want at most 0.06", got)
		}
	})
	t.Run("wine in two dimensions", func(t *testing.T) {
		divide(t, publicData(t, "wine-quality/winequality-red.csv"), 1, third)
		s := summaryOf(t, "-data train.csv -test test.csv -code 2")
		if got, pca := s.Test.Overall["squared_error"], s.Baselines[0]; pca.Name != "PCA-2" || got <= 0 || got >= pca.Value {
			t.Errorf("the test error is %v, against %v", got, pca)
		}
	})
}

func TestPublicAnomalies(t *testing.T) {
	for name, least := range map[string]float64{"cardio": 0.93, "annthyroid": 0.92} {
		t.Run(name, func(t *testing.T) {
			everySecondNormal(t, publicData(t, name+"/"+name+".npz"))
			s := summaryOf(t, "-data train.npy -test test.npy -set network.head=decoder -target 1")
			if got := s.Test.Overall["auc"]; got < least {
				t.Errorf("the AUC is %v; want at least %v", got, least)
			}
		})
	}
}

// everySecondNormal writes those rows to train.npy and the rest to test.npy, with the label first.
func everySecondNormal(t *testing.T, path string) {
	reader, err := files.Open(t.Context(), path, files.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	table, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	labels, err := table.Column(table.Target)
	if err != nil {
		t.Fatal(err)
	}
	parts, normal := map[string][]int{}, 0
	for i, y := range labels.Numbers {
		name := "test.npy"
		if y == 0 {
			if normal++; normal%2 == 1 {
				name = "train.npy"
			}
		}
		parts[name] = append(parts[name], i)
	}
	for name, rows := range parts {
		writer, err := files.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(writer.Write(table.Select(rows)), writer.Close()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPublicDocumentsAndFaces(t *testing.T) {
	for file, flags := range map[string]string{"20newsgroups/20news-bydate.tar.gz": "-set data.rows=2500", "olivetti/olivettifaces.mat:faces": "-set data.transpose=true"} {
		t.Run(filepath.Dir(file), func(t *testing.T) {
			s := summaryOf(t, flags+" -data", publicData(t, file))
			if got, pca := s.Validation.Overall["squared_error"], s.Baselines[0]; got <= 0 || got > map[bool]float64{true: 1.001, false: 1.25}[strings.HasPrefix(file, "olivetti")]*pca.Value {
				t.Errorf("the validation error is %v, against %v", got, pca)
			}
		})
	}
}
