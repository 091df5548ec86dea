package report

import (
	"math"
	"slices"
	"testing"
)

func comparedRuns(name string) []Run {
	run := func(name, seed, rate string, errors ...float64) Run {
		return Run{
			Name: name, Settings: map[string]string{"seed": seed, "finetune.rate": rate, "data.source": "mnist"},
			Epochs:  epochsOf("finetune", "mse", errors, errors),
			Results: []Result{{"", "test", "mse", errors[len(errors)-1]}, {"linear", "test", "mse", 9}},
		}
	}
	runs := []Run{run("a", "1", "0.1", 4, 1), run(name, "1", "0.5", 9, 7), run("c", "2", "0.1", 6, 3), run("d", "3", "0.1", 8, 5, 2)}
	runs[1].Settings["finetune.decay"], runs[1].InProgress = "1", true
	return runs
}

func TestCompareTabulatesDifferencesAndSeeds(t *testing.T) {
	want := `run              finetune.decay  finetune.rate  seed  test.mse
a                -               0.1            1            1
c                -               0.1            2            3
d                -               0.1            3            2
mean of 3 seeds  -               0.1                     2 ± 1
b (in progress)  1               0.5            1            7
`
	if got := Compare(comparedRuns("b")).Text(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCompareAveragesCurvesOverSeeds(t *testing.T) {
	series := Compare(comparedRuns("b")).series("finetune", "validation", metricOf("mse"))
	if len(series) != 2 || series[1].Spread != nil {
		t.Fatalf("%+v", series)
	}
	if s := series[0]; !slices.Equal(s.Y, []float64{6, 3, 2}) || !slices.Equal(s.Spread[:2], []float64{2, 2}) || !math.IsNaN(s.Spread[2]) {
		t.Errorf("%+v", s)
	}
}

func TestARepeatedSeedIsNotAveraged(t *testing.T) {
	run := comparedRuns("b")[0]
	if groups := Compare([]Run{run, run}).groups; len(groups) != 2 {
		t.Errorf("%d groups", len(groups))
	}
}
