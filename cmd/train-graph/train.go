package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/strata/strata/models/run"
	"github.com/strata/strata/models/spec"
)

const outUsage = "the run's folder `DIR`, new or empty; by default runs/NAME-N"

var trainCommand = command{
	name: "train", summary: "Train a network from a spec, or from data alone",
	example: "train-graph -model deepae.yaml\ntrain-graph -data table.csv -code 2\ntrain-graph -data table.csv -target price",
	define: func(f *flag.FlagSet) action {
		flags, out := defineSpecFlags(f, true), f.String("out", "", outUsage)
		return func(ctx context.Context, c *console, _ []string) error {
			if err := c.joinWorld(); err != nil {
				return err
			}
			runner := c.runner()
			choice, err := flags.build(ctx, c, runner)
			if err != nil {
				return err
			}
			return train(ctx, c, runner, choice.Spec, *out, flags.name())
		}
	},
}

func train(ctx context.Context, c *console, runner *run.Runner, s *spec.Spec, dir, name string) error {
	job, err := runner.Prepare(ctx, s)
	if err != nil {
		return err
	}
	if dir == "" && !runner.Follows() {
		if dir, err = run.NewDir(name); err != nil {
			return fmt.Errorf("creating the run's folder: %w", err)
		}
	}
	for _, fact := range job.Plan() {
		c.log.Infof("%s: %s", fact.Name, fact.Value)
	}
	c.log.Infof("folder: %s", dir)
	return conclude(c, dir, func() (*run.Summary, error) { return job.Train(ctx, dir) })
}

func conclude(c *console, dir string, work func() (*run.Summary, error)) error {
	c.resumeHint = fmt.Sprintf("; `train-graph resume %s` goes on from the checkpoint", dir)
	summary, err := work()
	if err != nil || summary == nil { // only rank 0 has one
		return err
	}
	c.log.Infof("done: see %s", filepath.Join(dir, "report.html"))
	// The record of the stages would push the results off the screen.
	return c.printJSON(struct {
		Run string `json:"run"`
		*run.Summary
		Stages []struct{} `json:"stages,omitempty"`
	}{Run: dir, Summary: summary})
}

var resumeCommand = command{
	name: "resume", arguments: "RUN", summary: "Go on with an interrupted run, or give a finished one more epochs",
	example: "train-graph resume runs/mnist-1\ntrain-graph resume runs/mnist-1 -epochs 20",
	define: func(f *flag.FlagSet) action {
		epochs := f.Int("epochs", 0, "train a finished run's weights for `N` more epochs, as a new run")
		out, sets := f.String("out", "", "with -epochs, "+outUsage), new(list)
		f.Var(sets, "set", "with -epochs, set the new run's `key=value`; may be repeated")
		return func(ctx context.Context, c *console, args []string) error {
			if len(args) != 1 {
				return usagef("resume takes one run's folder, but got %d", len(args))
			}
			if err := c.joinWorld(); err != nil {
				return err
			}
			if given(f, "epochs") {
				return extend(ctx, c, args[0], *epochs, *sets, *out)
			}
			if *out != "" || len(*sets) > 0 {
				return usagef("a run resumes in its own folder and with its own settings; -out and -set go with -epochs N, which makes a new run")
			}
			return conclude(c, args[0], func() (*run.Summary, error) { return resume(ctx, c, args[0]) })
		}
	},
}

// resume counts a run that had already finished as done, so that scripts can repeat it.
func resume(ctx context.Context, c *console, dir string) (*run.Summary, error) {
	summary, err := c.runner().Resume(ctx, dir)
	if !errors.Is(err, run.ErrFinished) {
		return summary, err
	}
	if summary, err = run.ReadSummary(dir); err == nil && summary.Diverged != "" {
		return nil, fmt.Errorf("%s cannot go on: %s", dir, summary.Diverged)
	}
	c.log.Infof("%s has already finished; with -epochs N, its weights go on training as a new run", dir)
	return summary, err
}

func extend(ctx context.Context, c *console, dir string, epochs int, sets []string, out string) error {
	if epochs < 1 {
		return usagef("-epochs is %d; expected 1 or more", epochs)
	}
	s, err := run.Extend(dir, epochs)
	if err != nil {
		return err
	}
	if err := assign(c, s, sets); err != nil {
		return err
	}
	return train(ctx, c, c.runner(), s, out, regexp.MustCompile(`-\d+$`).ReplaceAllString(filepath.Base(dir), ""))
}
