//go:build mpi

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/strata/strata/models/run"
)

// job is the command on ranks of this machine.
type job struct {
	*exec.Cmd
	ctx         context.Context
	stdout, log bytes.Buffer
}

// launch has each rank write its process's id to pid-RANK. A rank's number also replaces RANK in the arguments.
func launch(t *testing.T, ranks int, args ...string) *job {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	const script = `rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; echo $$ > pid-$rank; exec "${@//RANK/$rank}"`
	self := process(t, args...)
	j := &job{ctx: ctx, Cmd: exec.CommandContext(ctx, "mpirun", append([]string{"-n", fmt.Sprint(ranks), "bash", "-c", script, "rank"}, self.Args...)...)}
	// Open MPI's own settings, for a container with few processors.
	j.Env = append(self.Env, "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
		"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe", "OMPI_MCA_mpi_yield_when_idle=1")
	j.Stdout, j.Stderr, j.WaitDelay = &j.stdout, &j.log, 5*time.Second
	j.Cancel = func() error { return j.Process.Signal(syscall.SIGTERM) }
	if err := j.Start(); err != nil {
		t.Fatal(err)
	}
	return j
}

func (j *job) end(t *testing.T) outcome {
	t.Helper()
	if _ = j.Wait(); j.ctx.Err() != nil {
		t.Fatalf("the job hung:\n%.2000s", &j.log)
	}
	return outcome{j.ProcessState.ExitCode(), j.stdout.String(), j.log.String()}
}

func (j *job) succeed(t *testing.T) outcome {
	t.Helper()
	o := j.end(t)
	if o.status != exitDone {
		t.Fatalf("the job ended with %d:\n%s", o.status, o.log)
	}
	return o
}

func TestMPIAgreesWithOneProcess(t *testing.T) {
	for name, sets := range map[string][]string{
		"sgd":      {"pretrain.method=none", "finetune.method=sgd", "finetune.dropout=0.2", "finetune.batch=25"},
		"cg":       {"pretrain.method=none", "finetune.method=cg", "finetune.steps=2"},
		"cd":       {"finetune.method=none", "pretrain.steps=1"},
		"streamed": {"pretrain.method=autoassociator", "data.stream=true", "data.cache=cache"},
	} {
		t.Run(name, func(t *testing.T) {
			workshop(t, 300, 9)
			args := withSets([]string{"-model", "small.yaml"}, sets...)
			o := launch(t, 2, append(args, "-out", "two")...).succeed(t)
			succeed(t, append(args, "-out", "one")...)
			if d := weightsApart(t, "one", "two"); !(d < 1e-4) {
				t.Errorf("the weights differ by %g", d)
			}
			if summary := fromJSON[run.Summary](t, o.stdout); summary.Ranks != 2 || strings.Count(o.log, "folder: two") != 1 {
				t.Errorf("expected one log and one summary, of 2 ranks:\n%s%s", o.log, o.stdout)
			}
		})
	}
}

func TestMPIAveragingLearns(t *testing.T) {
	workshop(t, 300, 9)
	args := withSets([]string{"-model", "small.yaml", "-out", "run"}, "average_every=4", "network.head=classifier", "finetune.rate=0.05", "finetune.epochs=15")
	if rate := fromJSON[run.Summary](t, launch(t, 2, args...).succeed(t).stdout).Test.Overall["error_rate"]; rate > 0.1 {
		t.Errorf("the test error is %g", rate)
	}
}

func TestMPIRecoversFromAKilledRank(t *testing.T) {
	workshop(t, 300, 9)
	args := withSets([]string{"-model", "small.yaml"}, "pretrain.method=none", "finetune.method=sgd", "finetune.rate=0.003", "finetune.epochs=600", "checkpoint=20ms")
	j := launch(t, 2, append(args, "-out", "killed")...)
	for _, err := os.Stat("killed/checkpoint.safetensors"); err != nil && j.ctx.Err() == nil; _, err = os.Stat("killed/checkpoint.safetensors") {
		time.Sleep(time.Millisecond)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(content(t, "pid-1")))
	if err == nil {
		err = syscall.Kill(pid, syscall.SIGKILL)
	}
	if o := j.end(t); err != nil || o.status == exitDone {
		t.Fatalf("killing rank 1 gave %v, and the job ended with %d", err, o.status)
	}
	succeed(t, append(args, "-out", "whole")...)
	counts := []int{1}
	// MPICH never yields while it waits, so it crawls without a processor for each rank.
	if version, _ := exec.CommandContext(t.Context(), "mpirun", "--version").Output(); !bytes.Contains(version, []byte("HYDRA")) || runtime.NumCPU() > 3 {
		counts = append(counts, 3)
	}
	for _, ranks := range counts {
		dir := fmt.Sprint("resumed-", ranks)
		if err := os.CopyFS(dir, os.DirFS("killed")); err != nil {
			t.Fatal(err)
		}
		if o := launch(t, ranks, "resume", dir).succeed(t); !strings.Contains(o.log, "from_step") {
			t.Errorf("%d ranks did not go on from the checkpoint:\n%.2000s", ranks, o.log)
		}
		if d := weightsApart(t, "whole", dir); !(d < 1e-3) {
			t.Errorf("resumed on %d ranks, the weights differ by %g from an unbroken run's", ranks, d)
		}
	}
}

func TestMPIEndsOnAnyRanksError(t *testing.T) {
	workshop(t, 60, 6)
	put(t, "own-0.csv", content(t, "rows.csv"))
	for want, args := range map[string][]string{
		"rank 1: own-1.csv":         {"-data", "own-RANK.csv"},
		"rank 1 has other settings": {"-set", "finetune.epochs=1RANK"},
		"cannot be shared among 2":  {"-set", "finetune.batch=1"},
		"The last finite weights":   withSets(nil, "finetune.method=sgd", "finetune.rate=1e30"),
	} {
		o := launch(t, 2, append([]string{"-model", "small.yaml"}, args...)...).end(t)
		if o.status == exitDone || !strings.Contains(o.log, want) {
			t.Errorf("%q ended with %d; expected %q in:\n%s", args, o.status, want, o.log)
		}
	}
}
