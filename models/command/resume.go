package command

import (
	"context"
	"flag"
	"path/filepath"
	"regexp"

	"github.com/strata/strata/models/run"
)

var resumeCommand = subcommand{
	name: "resume", arguments: "RUN", summary: "Go on with an interrupted run, cv or tune, or give a finished run more epochs",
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
			return resume(ctx, c, args[0])
		}
	},
}

func extend(ctx context.Context, c *console, dir string, epochs int, sets []string, out string) error {
	s, err := run.Extend(dir, epochs)
	if err != nil {
		return err
	}
	if err := assign(c, s, sets); err != nil {
		return err
	}
	job, err := c.runner().Prepare(ctx, s)
	if err == nil {
		err = job.CheckTestRows()
	}
	if err != nil {
		return err
	}
	return train(ctx, c, job, out, regexp.MustCompile(`-\d+$`).ReplaceAllString(filepath.Base(dir), ""))
}
