package report

import (
	"maps"
	"math"
	"slices"
	"strings"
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

// specOf reads key=value pairs. L0 stands for network.layers.0, and L* for each of two layers.
func specOf(pairs string) settings {
	s := settings{}
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		for _, layer := range []string{"0", "1"} {
			s[strings.NewReplacer("L*", "network.layers."+layer, "L", "network.layers.").Replace(key)] = value
		}
	}
	return s
}

func TestOnlyRealDifferencesAreListed(t *testing.T) {
	const rbm = "L*.size=9 L*.pretrain.method=rbm L*.pretrain.rate=1 L*.pretrain.gibbs_steps=1 "
	for _, c := range []struct{ a, b, want string }{
		{rbm, "L*.size=9 L*.pretrain.method=none pretrain.method=none", "pretrain.method"},
		{rbm, "L*.size=9 L*.pretrain.method=supervised L*.pretrain.rate=2", "pretrain.method pretrain.rate"},
		{rbm + "L1.pretrain.rate=2", "L*.size=9 L*.pretrain.method=none", "pretrain.method"},
		{rbm, rbm + "L1.pretrain.rate=2", "network.layers.1.pretrain.rate"},
		{rbm, rbm + "L*.pretrain.persistent=true", "pretrain.persistent"},
		{rbm, rbm + "L0.frozen=true L0.size=5", "network.layers.0.frozen network.layers.0.size"},
		{rbm + "L*.init=zero", rbm + "L*.init=normal", "network.layers.*.init"},
		{rbm, rbm + "L2.size=9 L2.pretrain.method=rbm L2.pretrain.rate=3 L2.pretrain.gibbs_steps=1", "network.layers.2.size"},
		{"seed=1 finetune.method=cg", "seed=2 finetune.method=sgd finetune.rate=1", "finetune.method"},
		{"finetune.method=cg", "finetune.method=cg finetune.patience=3", "finetune.patience"},
		{"", "finetune.method=cg", "finetune.method"},
	} {
		a := specOf(c.a)
		if got := Compare([]Run{{Settings: a}, {Settings: specOf(c.b)}}).differing; strings.Join(got, " ") != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.a, c.b, got, c.want)
		}
		if !maps.Equal(a, specOf(c.a)) {
			t.Errorf("the caller's settings became %v", a)
		}
	}
}

func TestManySettingsGetTheirOwnTable(t *testing.T) {
	run := func(name, spec string, errorRate float64) Run {
		return Run{Name: name, Settings: specOf(spec), Results: []Result{
			{"", "train", "auc", 1}, {"", "test", "auc", 0.9}, {"", "train", "error_rate", 0}, {"", "test", "error_rate", errorRate},
		}}
	}
	const rbm, none = "L*.pretrain.method=rbm L*.init=zero finetune.rate=1 ", "L*.pretrain.method=none L*.init=normal finetune.rate=2 "
	c := Compare([]Run{run("runs/rbm-1", rbm+"seed=1", 0.1), run("runs/b", none+"seed=1", 0.5), run("runs/rbm-2", rbm+"seed=2", 0.3)})
	want := `run              seed  test.error_rate  train.error_rate  test.auc
runs/rbm-1       1                 0.1                 0       0.9
runs/rbm-2       2                 0.3                 0       0.9
mean of 2 seeds             0.2 ± 0.14             0 ± 0   0.9 ± 0
runs/b           1                 0.5                 0       0.9

run                    rbm   b
finetune.rate          1     2
network.layers.*.init  zero  normal
pretrain.method        rbm   none
`
	if got := c.Text(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if a, b := c.legend("rbm", c.groups[0]), c.legend("b", c.groups[1]); a != "rbm (2 seeds)" || b != "b: pretrain.method=none" {
		t.Errorf("the legend has %q and %q", a, b)
	}
}

func TestGroupsGetNamesThatTellThemApart(t *testing.T) {
	for want, names := range map[string][4]string{
		"rbm none":        {"runs/rbm-1", "runs/rbm-12", "runs/none_1", "runs/none_2"},
		"mnist-1 mnist-3": {"runs/mnist-1", "runs/mnist-2", "runs/mnist-3", "runs/mnist-4"},
		"rbm/1 none/1":    {"rbm/1", "rbm/2", "none/1", "none/2"},
	} {
		c := Comparison{groups: []group{{{Name: names[0]}, {Name: names[1]}}, {{Name: names[2]}, {Name: names[3]}}}}
		if got := strings.Join(c.groupNames(), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
