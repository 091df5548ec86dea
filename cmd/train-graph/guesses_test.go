package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

const briefly = " -set finetune.epochs=2 -set pretrain.method=none"

func TestPaddedNumbersAreLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "agent,day,x\n"
	for i := range 180 {
		text += fmt.Sprintf("%s,%03d,%d.5\n", []string{"007", "012", "120"}[i%3], i*7%83, i%3)
	}
	put(t, "rows.csv", text)
	_, log := runLine(t, exitDone, "-data rows.csv -target x -out x"+briefly)
	mentions(t, log, `"agent": 3 categories`, `"day": standardised`)
	summaryOf(t, "-data rows.csv -target agent -out agent -set finetune.epochs=20")
	if got := outputOf(t, "predict -run agent -in rows.csv")["prediction"][:3]; !slices.Equal(got, []string{"007", "012", "120"}) {
		t.Errorf("predicted %q", got)
	}
}

func TestNumberedTopicsAreClasses(t *testing.T) {
	t.Chdir(t.TempDir())
	var text strings.Builder
	for i := range 120 {
		fmt.Fprintf(&text, "%d\tthe ship sailed into the harbour with %s on board\n", 10*min(i/2, 12), strings.Repeat("ab", 1+i%9))
	}
	put(t, "topics.txt", text.String())
	spec, _ := runLine(t, exitDone, "init -data topics.txt -target label")
	mentions(t, spec, "head: classifier")
}

func TestFewRowsLoseTheirIdentifier(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "rows.csv", "id,area,price\na,50,101.5\nb,80,160.5\nc,60,122.5\nd,95,190.5\ne,70,139.5\n")
	_, log := runLine(t, exitDone, "-data rows.csv -target price"+briefly)
	mentions(t, log, `"id": left out`)
}

func TestRemediesLeadSomewhere(t *testing.T) {
	houses(t)
	refuse(t, 2, "several targets must all be numbers", "-data", "houses.csv", "-target", "price,size")
	refuse(t, 2, "name another column", "-data", "houses.csv", "-target", "id")
	summaryOf(t, forPrice+" -out price"+briefly)
	put(t, "misspelt.csv", "Areas,Garden,Place\n70,210,town\n")
	refuse(t, 2, `is it "Areas"`, "predict", "-run", "price", "-in", "misspelt.csv")
}

func TestThousandsAreNeverASilentGuess(t *testing.T) {
	houses(t)
	summaryOf(t, forPrice+" -out price"+briefly)
	put(t, "semicolons.csv", "area;garden;place\n70,125;210;town\n")
	refuse(t, 2, "data.decimal=comma", "predict", "-run", "price", "-in", "semicolons.csv")
	put(t, "tabs.csv", "area\tgarden\tplace\n70\t1,210\ttown\n")
	_, log := runLine(t, exitDone, "predict -run price -in tabs.csv")
	mentions(t, log, `"1,210" on line 2 to be in thousands`)
}

func TestFewPhotographsComeCloseToPCA(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	if err := os.Mkdir("waves", 0o700); err != nil {
		t.Fatal(err)
	}
	for i := range 150 {
		pixels := slices.Repeat([]float64{128}, 256)
		for k := range 20 {
			height := 25 * random.NormFloat64() / float64(2+k/4)
			for j := range pixels {
				pixels[j] += height * math.Cos(float64(k%5*(j%16))/5) * math.Cos(float64(k/5*(j/16))/5)
			}
		}
		picture := []byte("P5 16 16 255\n")
		for _, shade := range pixels {
			picture = append(picture, byte(min(max(shade+5*random.NormFloat64(), 0), 255)))
		}
		put(t, fmt.Sprintf("waves/%d.pgm", i), string(picture))
	}
	s := summaryOf(t, "-data waves")
	if got, pca := s.Validation.Overall["squared_error"], s.Baselines[0]; got > 1.2*pca.Value {
		t.Errorf("the validation error is %v, against %v", got, pca)
	}
	spec, _ := runLine(t, exitDone, "init -data waves -code 2")
	mentions(t, spec, "units: rectified")
}

func TestEmptyColumnsBuyNoWork(t *testing.T) {
	t.Chdir(t.TempDir())
	var text strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&text, "%d %d:0.5 %d:0.25\n", i%2, 1+i%10, 50000-i)
	}
	put(t, "wide.svm", text.String())
	// 8e11 operations, at 6 × (1 + 20/32) for each of 1,500 rows and 3.2 million weights.
	spec, _ := runLine(t, exitDone, "init -data wide.svm")
	mentions(t, spec, "epochs: 17 ")
}
