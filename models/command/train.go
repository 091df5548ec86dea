package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/strata/strata/models/run"
)

const outUsage = "the run's folder `DIR`, new or empty; by default runs/NAME-N"

var trainCommand = subcommand{
	name: "train", summary: "Train a network from a spec, or from data alone",
	example: "train-graph -model deepae.yaml\ntrain-graph -data table.csv -code 2\ntrain-graph -data table.csv -target price",
	define: func(f *flag.FlagSet) action {
		flags, out := defineSpecFlags(f), f.String("out", "", outUsage)
		return func(ctx context.Context, c *console, _ []string) error {
			if err := c.joinWorld(); err != nil {
				return err
			}
			runner := c.runner()
			choice, err := flags.build(ctx, c, runner)
			if err != nil {
				return err
			}
			job, err := runner.Prepare(ctx, choice.Spec)
			if err != nil {
				return err
			}
			return train(ctx, c, job, *out, flags.name(c))
		}
	},
}

func train(ctx context.Context, c *console, job *run.Job, dir, name string) (err error) {
	if dir == "" && (c.world == nil || c.world.Rank() == 0) {
		if dir, err = newDir(name); err != nil {
			return fmt.Errorf("creating the run's folder: %w", err)
		}
	}
	for _, fact := range job.Plan() {
		c.log.Infof("%s: %s", fact.Name, fact.Value)
	}
	c.log.Infof("folder: %s", dir)
	return conclude(c, dir, func() (*run.Summary, error) { return job.Train(ctx, dir) })
}

// newDir creates the first of the folders runs/NAME-1, runs/NAME-2... that does not exist.
func newDir(name string) (string, error) {
	if err := os.MkdirAll("runs", 0o777); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		dir := filepath.Join("runs", fmt.Sprint(name, "-", n))
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

func conclude(c *console, dir string, work func() (*run.Summary, error)) error {
	c.resumeHint = fmt.Sprintf("; `%s resume %s` goes on from the checkpoint", c.program(), dir)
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
