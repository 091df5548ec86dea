package run_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/strata/strata/models/run"
	"github.com/strata/strata/models/spec"
	"github.com/strata/strata/trainers"
)

// workshop moves to a new folder with 40 rows in rows.csv, and returns a small spec for them.
func workshop(t *testing.T, sets ...string) *spec.Spec {
	t.Chdir(t.TempDir())
	rows := "a,b,c\n"
	for i := range 40 {
		rows += fmt.Sprintf("0.%02d,0.%02d,0.%02d\n", 1+i, 1+i*7%40, 80-i)
	}
	check(os.WriteFile("rows.csv", []byte(rows), 0o600))
	return changed(must(spec.Parse("small.yaml", []byte(`
data: {source: rows.csv}
network: {layers: [{size: 2}]}
pretrain: {epochs: 2, batch: 10}
finetune: {epochs: 3, batch: 10}`))), sets...)
}

func changed(s *spec.Spec, sets ...string) *spec.Spec {
	s = s.Clone()
	for _, set := range sets {
		must(s.Set(set))
	}
	return s
}

func TestPrepareTakesChoosesRowsOnlyIfTheyAreReadAlike(t *testing.T) {
	s, ctx := workshop(t), t.Context()
	data := &spec.Spec{Data: s.Data}
	var runner run.Runner

	must(runner.Choose(ctx, data, 0))
	if rows := must(runner.Prepare(ctx, changed(s, "data.skip=11", "data.header=false"))).Tables.Train.Len(); rows != 30 {
		t.Errorf("after a header and 10 rows, %d of 40 are left", rows)
	}

	must(runner.Choose(ctx, changed(data, "data.stream=true", "data.cache=cache"), 0))
	if job := must(runner.Prepare(ctx, s)); job.Spec.Data.Stream != nil {
		t.Error("a small file was streamed, because the last spec was")
	}

	choice := must(runner.Choose(ctx, data, 0))
	check(os.Remove("rows.csv")) // as standard input is gone once it is read
	if rows := must(runner.Prepare(ctx, choice.Spec)).Tables.Train.Len(); rows != 40 {
		t.Errorf("the chosen spec has %d rows", rows)
	}
	if _, err := runner.Prepare(ctx, choice.Spec); !errors.As(err, new(*run.InputError)) {
		t.Errorf("a second run gave %v for a file that is gone", err)
	}
}

func TestAChoiceForgetsTheReasonsForWhatIsReplaced(t *testing.T) {
	choice := must(new(run.Runner).Choose(t.Context(), &spec.Spec{Data: workshop(t).Data}, 0))
	choice.Reasons = map[string]string{"finetune.epochs": "replaced", "finetune.batch": "stays", "finetune.rate": "dropped", "network.layers.0.size": "inside"}
	for _, set := range []string{"finetune.epochs=1", "finetune.method=cg", "network.layers=[{size: 2}]"} {
		must(choice.Set(set))
	}
	if text := string(must(choice.Marshal())); strings.Count(text, "#") != 1 || !strings.Contains(text, "# stays") {
		t.Error(text)
	}
}

func TestResumeEndsAsAnUnbrokenRunAndCanBeRepeated(t *testing.T) {
	s := workshop(t)
	whole := must(new(run.Runner).Run(t.Context(), s, "whole"))

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	runner := run.Runner{Observer: trainers.Observer{Epoch: func(e trainers.Epoch) error {
		if e.Stage == "finetune" {
			interrupt()
		}
		return nil
	}}}
	if _, err := runner.Run(ctx, s, "broken"); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted run gave %v", err)
	}
	if _, err := run.ReadSummary("broken"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("its summary gave %v", err)
	}
	for range 2 {
		if resumed := must(runner.Resume(t.Context(), "broken")); !reflect.DeepEqual(resumed.Train.Overall, whole.Train.Overall) {
			t.Errorf("the metrics are %v, and unbroken %v", resumed.Train, whole.Train)
		}
	}
	if epochs := must(run.ReadEpochs("broken")); len(epochs) != 2+3 {
		t.Errorf("the run has %d epochs", len(epochs))
	}
}

func TestAHeadIsTrainedOrKept(t *testing.T) {
	s := workshop(t, "data.target=c", "network.head=regressor")
	must(new(run.Runner).Run(t.Context(), s, "first"))
	s = changed(s, "network.from=first", "pretrain.method=none")
	must(new(run.Runner).Prepare(t.Context(), changed(s, "finetune.epochs=0")))
	for want, sets := range map[string][]string{
		"would stay untrained": {"finetune.epochs=0", "network.layers.1.size=2"},
		"freeze the layers":    {"finetune.head_epochs=2", "finetune.epochs=0"},
	} {
		if _, err := new(run.Runner).Prepare(t.Context(), changed(s, sets...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", sets, err)
		}
	}
}

func TestAJobTrainsOnce(t *testing.T) {
	job := must(new(run.Runner).Prepare(t.Context(), workshop(t)))
	if _, err := job.Train(t.Context(), "."); !errors.As(err, new(*run.InputError)) {
		t.Fatalf("a folder in use gave %v", err)
	}
	must(job.Train(t.Context(), "first"))
	if _, err := job.Train(t.Context(), "second"); err == nil {
		t.Error("a second run went on from the first one's weights, which its spec would not repeat")
	}
}

func TestTheSpecsMemoryComesBeforeTheRunners(t *testing.T) {
	s, runner := workshop(t), run.Runner{Memory: 1e6}
	if _, err := runner.Prepare(t.Context(), s); err == nil || !strings.Contains(err.Error(), "more than the 1 MB that this process may use") {
		t.Errorf("got %v", err)
	}
	must(runner.Prepare(t.Context(), changed(s, "memory=1GB")))
}

func TestCorruptingTheInputsCountsAgainstTheMemory(t *testing.T) {
	s := workshop(t, "data.source=curves", "finetune.batch=5000", "memory=500MB")
	must(new(run.Runner).Prepare(t.Context(), s))
	for _, set := range []string{"finetune.input_noise=0.1", "finetune.adversarial=0.1"} {
		if _, err := new(run.Runner).Prepare(t.Context(), changed(s, set)); err == nil || !strings.Contains(err.Error(), "more than the 500 MB") {
			t.Errorf("%s: got %v", set, err)
		}
	}
}

func TestGraphsOfARunAndOfItsBareModel(t *testing.T) {
	must(new(run.Runner).Run(t.Context(), workshop(t), "run"))
	for path, want := range map[string]string{"run": "pretrain-1 finetune inference", "run/model.safetensors": "inference"} {
		if got := strings.Join(must(run.ReadGraphs(path)).Stages(), " "); got != want {
			t.Errorf("%s has the stages %s", path, got)
		}
	}
	if _, err := must(run.ReadGraphs("run")).Profile("finetune"); err == nil {
		t.Error("a graph was profiled without data")
	}
	check(os.WriteFile("run/spec.yaml", []byte("sede: 1"), 0o600))
	if _, err := run.ReadGraphs("run"); err == nil || !strings.Contains(err.Error(), "sede") {
		t.Errorf("a damaged spec gave %v", err)
	}
}

func TestARunIsInterruptedWhileItMeasuresItsResults(t *testing.T) {
	s := workshop(t)
	whole := must(new(run.Runner).Run(t.Context(), s, "whole"))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runner := run.Runner{Observer: trainers.Observer{End: func(r trainers.Result) {
		if r.Stage == "finetune" {
			cancel()
		}
	}}}
	if _, err := runner.Run(ctx, s, "cut"); !errors.Is(err, context.Canceled) {
		t.Fatalf("the run ended with %v", err)
	}
	runner = run.Runner{Observer: trainers.Observer{Epoch: func(e trainers.Epoch) error { return fmt.Errorf("%s was trained again", e.Stage) }}}
	if resumed := must(runner.Resume(t.Context(), "cut")); !reflect.DeepEqual(resumed.Train, whole.Train) {
		t.Errorf("the resumed run has %v, and the whole one %v", resumed.Train, whole.Train)
	}
}

func TestARunGoesOnByTheRulesThatItBeganWith(t *testing.T) {
	s := workshop(t)
	rows := "a,b,remark\n"
	for i := range 40 {
		rows += fmt.Sprintf("0.%02d,0.%02d,it was a fine day %d\n", 1+i, 80-i, i)
	}
	check(os.WriteFile("rows.csv", []byte(rows), 0o600))
	if now := must(new(run.Runner).Run(t.Context(), s, "a")); now.Parameters != (4+1)*2+(2+1)*4 {
		t.Fatalf("two numbers and two words have %d parameters", now.Parameters)
	}
	// The first release recorded no version, and left free text out.
	var origin map[string]any
	check(json.Unmarshal(must(os.ReadFile("a/run.json")), &origin))
	delete(origin, "preprocessing")
	check(errors.Join(os.WriteFile("a/run.json", must(json.Marshal(origin)), 0o600), os.Remove("a/summary.json")))
	if then := must(new(run.Runner).Resume(t.Context(), "a")); then.Parameters != 2*(2+1)*2 {
		t.Errorf("two numbers have %d parameters", then.Parameters)
	}
}
