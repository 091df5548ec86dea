package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/run"
	"github.com/strata/strata/models/tabular"
)

// houses writes houses.csv and new.csv into a fresh working folder. The
// price is 2000 a square metre, and 50,000 more in town.
func houses(t *testing.T) {
	t.Chdir(t.TempDir())
	random, text := rand.New(rand.NewPCG(1, 2)), "id,street,area,garden,place,price,size\n"
	for i := range 240 {
		area, town := 50+100*random.Float64(), random.IntN(2)
		text += fmt.Sprintf("h%d,s%d,%.1f,%.1f,%s,%.0f,%s\n", i, i/12, area, 3*area+5*random.NormFloat64(), []string{"village", "town"}[town],
			2000*area+50000*float64(town), map[bool]string{true: "large", false: "small"}[area > 100])
	}
	put(t, "houses.csv", text)
	put(t, "new.csv", "place,note,garden,id,area\ntown,x,210,007,70\nvillage,y,390,008,130\n")
}

const (
	forPrice = "-data houses.csv -set data.ignore=[street,size] -target price"
	forSize  = "-data houses.csv -set data.ignore=[street,price] -target size"
	forCodes = "-data houses.csv -set data.ignore=[street,price,size]"
)

func TestRegressorMatchesColumnsByName(t *testing.T) {
	houses(t)
	summaryOf(t, forPrice+" -out r")
	got := outputOf(t, "predict -run r -in new.csv -keep id")
	allNear(t, "prediction", got["prediction"], 10000, 190000, 260000)
	if !slices.Equal(got["id"], []string{"007", "008"}) {
		t.Errorf("-keep gave %q", got["id"])
	}
	out, _ := runLine(t, exitDone, "eval -run r -in houses.csv")
	if metrics := fromJSON[tabular.Metrics](t, out); metrics.Rows != 240 || metrics.Overall["r2"] < 0.98 {
		t.Errorf("eval gave %v", metrics)
	}

	put(t, "unseen.csv", "area,garden,place\n100,300,island\n")
	out, log := runLine(t, exitDone, "predict -run r -in unseen.csv")
	mentions(t, log, "island")
	allNear(t, "between town and village", byColumn(t, out)["prediction"], 30000, 225000)

	put(t, "lacking.csv", "area,place\n100,town\n")
	_, log = runLine(t, exitBadInput, "predict -run r -in lacking.csv")
	mentions(t, log, `"garden"`)
}

func TestClassifierGivesLabelsAndProbabilities(t *testing.T) {
	houses(t)
	summaryOf(t, forSize+" -out r")
	got := outputOf(t, "predict -run r -in new.csv")
	if !slices.Equal(got["prediction"], []string{"small", "large"}) {
		t.Errorf("predicted %q", got["prediction"])
	}
	allNear(t, "probability_large", got["probability_large"], 0.1, 0, 1)
}

func TestSeveralTargets(t *testing.T) {
	houses(t)
	summaryOf(t, forPrice+",garden -out r"+quick)
	got := outputOf(t, "predict -run r -in new.csv")
	allNear(t, "price", got["prediction_price"], 10000, 190000, 260000)
	allNear(t, "garden", got["prediction_garden"], 15, 210, 390)
}

func TestAutoencoderWorksInTheOriginalUnits(t *testing.T) {
	houses(t)
	summaryOf(t, forCodes+" -code 2 -out r")
	runLine(t, exitDone, "encode -run r -in new.csv -keep id -out codes.csv")
	for _, line := range []string{"reconstruct -run r -in new.csv", "decode -run r -in codes.csv"} {
		got := outputOf(t, line)
		allNear(t, line, got["area"], 8, 70, 130)
		if !slices.Equal(got["place"], []string{"town", "village"}) {
			t.Errorf("%s gave the places %q", line, got["place"])
		}
	}
	if got := outputOf(t, "encode -run r -in new.csv -layer 1"); len(got) != 128 {
		t.Errorf("the first layer has %d features", len(got))
	}
}

func TestScoresFlagRowsThatBreakOrExceedThePattern(t *testing.T) {
	houses(t)
	summaryOf(t, forCodes+" -out r")
	put(t, "odd.csv", "area,garden,place\n100,300,town\n60,440,town\n400,1200,town\n100,3000,town\n")
	got := outputOf(t, "score -run r -in odd.csv -shares")
	allNear(t, "anomaly", got["anomaly"], 0, 0, 1, 1, 1)
	allNear(t, "share_garden", got["share_garden"][3:], 0.1, 1)
}

func TestClassWeightsMoveTheProbabilities(t *testing.T) {
	t.Chdir(t.TempDir())
	// x says nothing, so the best answer is the weighted share of the class.
	text := "x,y\n"
	for i := range 240 {
		text += fmt.Sprintf("%d.5,%s\n", i/12%2, map[bool]string{true: "rare", false: "usual"}[i%12 == 0])
	}
	put(t, "rare.csv", text)
	put(t, "one.csv", "x\n0.5\n")
	for i, c := range []struct {
		weights string
		want    float64
	}{{"null", 1.0 / 12}, {"balanced", 0.5}, {"{rare: 33}", 0.75}} {
		_, log := runLine(t, exitDone, fmt.Sprint("-data rare.csv -target y -out r", i, quick), "-set", "data.class_weights="+c.weights)
		allNear(t, c.weights, outputOf(t, fmt.Sprint("predict -in one.csv -run r", i))["probability_rare"], 0.05, c.want)
		if advised := strings.Contains(log, "class_weights=balanced"); advised != (i == 0) {
			t.Errorf("with the weights %s, the log is:\n%s", c.weights, log)
		}
	}
}

func TestGroupsStayOnOneSide(t *testing.T) {
	houses(t)
	summaryOf(t, "-data houses.csv -target price -set data.group=street -set data.test_fraction=0.25 -set finetune.epochs=1 -out r")
	sides := map[string]string{}
	for _, split := range []string{"train", "test"} {
		var rows *dataset.Table
		err := new(run.Runner).Rows(t.Context(), "r", split, func(all *dataset.Table) error { rows = all; return nil })
		if err != nil {
			t.Fatal(err)
		}
		for _, street := range rows.Columns[1].Text {
			if side, seen := sides[street]; seen && side != split {
				t.Fatalf("street %s is on both sides", street)
			}
			sides[street] = split
		}
	}
	if len(sides) != 20 {
		t.Errorf("there are %d streets; want 20", len(sides))
	}
}

func TestNewHeadsOnATrainedRun(t *testing.T) {
	houses(t)
	summaryOf(t, forCodes+" -out codes")
	summaryOf(t, "-data houses.csv -set network.from=codes -target price -out price")
	allNear(t, "prediction", outputOf(t, "predict -run price -in new.csv")["prediction"], 15000, 190000, 260000)
	summaryOf(t, "-data houses.csv -set network.from=price -target size -out size")
	if got := outputOf(t, "predict -run size -in new.csv")["prediction"]; !slices.Equal(got, []string{"small", "large"}) {
		t.Errorf("predicted %q", got)
	}
	_, log := runLine(t, exitBadInput, "-data houses.csv -set network.from=codes -target area -out leak")
	mentions(t, log, `"area" is one of the inputs`)
}

func TestInitPrintsTheSpecThatTrains(t *testing.T) {
	houses(t)
	const flags = forPrice + " -seed 5 -set finetune.epochs=2"
	text, _ := runLine(t, exitDone, "init "+flags)
	mentions(t, text, "head: regressor", "# the target is a number", "seed: 5")
	put(t, "chosen.yaml", text)
	summaryOf(t, "-model chosen.yaml -out a")
	summaryOf(t, flags+" -out b")
	sameModels(t, "a", "b")
}

func TestChoicesTakeAnySetting(t *testing.T) {
	houses(t)
	for _, task := range []string{forPrice, forSize, forCodes} {
		for _, set := range []string{
			"pretrain.method=rbm", "pretrain.method=autoassociator", "pretrain.method=none", "pretrain.epochs=3", "pretrain.optimizer=sgd",
			"finetune.method=cg", "finetune.method=sgd", "finetune.refit=epochs", "finetune.patience=3",
			"data.validation=none", "data.validation=20", "data.scale=minmax", "data.rows=30", "network.visible=binary", "network.head=none",
			"network.layers=[{size: 4}]",
		} {
			runLine(t, exitDone, "check "+task, "-set", set)
		}
	}
}

func TestHeadFollowsTheData(t *testing.T) {
	t.Chdir(t.TempDir())
	grades, sparse, documents := "x,grade\n", "", ""
	for i := range 30 {
		grades += fmt.Sprintf("%d.5,%d\n", i%7, 3+i%5)
		sparse += fmt.Sprintf("%d %d:1 9:0.5\n", i%3, 1+i%3)
		documents += []string{"sport\tthe team won the match\n", "money\tthe bank raised its rates\n"}[i%2]
	}
	put(t, "grades.csv", grades)
	put(t, "sparse.svm", sparse)
	put(t, "documents.txt", documents)
	for flags, want := range map[string][]string{
		"grades.csv -target grade":                              {"head: regressor", "-set network.head=classifier"},
		"grades.csv -target grade -set network.head=classifier": {"head: classifier"},
		"sparse.svm":                  {"head: classifier"},
		"documents.txt":               {"head: decoder", "visible: binary"},
		"documents.txt -target label": {"head: classifier"},
	} {
		text, log := runLine(t, exitDone, "init -data "+flags)
		mentions(t, text+log, want...)
	}
}

func TestTableOfOneColumnAndFewRows(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "few.csv", "x\n1.5\n2.5\n2\n1.8\n2.2\n1.9\n2.4\n1.6\n2.1\n2.3\n")
	put(t, "new.csv", "x\n2\n9\n")
	summaryOf(t, "-data few.csv -out r")
	allNear(t, "anomaly", outputOf(t, "score -run r -in new.csv")["anomaly"], 0, 0, 1)
}
