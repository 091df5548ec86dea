package command

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/strata/strata/models/run"
	"github.com/strata/strata/models/spec"
)

var cvCommand = subcommand{
	name: "cv", summary: "Cross-validate a spec, or the one that suits some data, and print its metrics as JSON",
	example: "train-graph cv -data table.csv -target price -folds 5",
	define: func(f *flag.FlagSet) action {
		folds := f.Int("folds", 5, "the number `N` of folds; 5 by default")
		return studying(f, "cv", func(ctx context.Context, c *console, r *run.Runner, s *spec.Spec, dir string) error {
			result, err := r.CrossValidate(ctx, s, *folds, dir)
			if err != nil {
				return err
			}
			return c.printJSON(result)
		})
	},
}

var tuneCommand = subcommand{
	name: "tune", summary: "Search for better settings, and write the best as a run with trials.csv",
	example: "train-graph tune -data table.csv -target price -time 5m\ntrain-graph tune -model abalone.yaml -vary finetune.rate=0.0001:0.01",
	define: func(f *flag.FlagSet) action {
		var ranges []run.Range
		budget := f.Duration("time", 10*time.Minute, "the `TIME` for all trials; 10m by default")
		f.Func("vary", "search a numeric `key=low:high`, in place of the usual keys; may be repeated", func(text string) error {
			key, ends, _ := strings.Cut(text, "=")
			from, to, _ := strings.Cut(ends, ":")
			low, lowErr := strconv.ParseFloat(from, 64)
			high, highErr := strconv.ParseFloat(to, 64)
			if ranges = append(ranges, run.Range{Key: key, Low: low, High: high}); lowErr != nil || highErr != nil {
				return fmt.Errorf("expected key=low:high, such as finetune.rate=0.0001:0.01")
			}
			return nil
		})
		return studying(f, "tuned", func(ctx context.Context, c *console, r *run.Runner, s *spec.Spec, dir string) error {
			return conclude(c, dir, func() (*run.Summary, error) { return r.Tune(ctx, s, *budget, ranges, dir) })
		})
	},
}

// studying gives a study its spec and its folder, whose name ends in the suffix.
func studying(f *flag.FlagSet, suffix string, work func(context.Context, *console, *run.Runner, *spec.Spec, string) error) action {
	flags, out := defineSpecFlags(f), f.String("out", "", "the folder `DIR`: new, empty, or that of the same command if it was interrupted; by default runs/NAME-"+suffix+"-N")
	return func(ctx context.Context, c *console, _ []string) error {
		runner, dir := c.runner(), *out
		choice, err := flags.build(ctx, c, runner)
		if err == nil && c.network != nil && choice.Spec.Network.Graph == "" {
			choice, err = runner.Choose(ctx, choice.Spec, 0)
		}
		if err != nil {
			return err
		}
		if dir == "" {
			if dir, err = newDir(flags.name(c) + "-" + suffix); err != nil {
				return fmt.Errorf("creating the folder: %w", err)
			}
			defer func() { _ = os.Remove(dir) }() // if a mistake has left it empty
		}
		c.log.Infof("folder: %s", dir)
		c.resumeHint = fmt.Sprintf("; `%s resume %s` goes on from there", c.program(), dir)
		return work(ctx, c, runner, choice.Spec, dir)
	}
}

// resume goes on with whatever a folder holds.
func resume(ctx context.Context, c *console, dir string) error {
	return conclude(c, dir, func() (*run.Summary, error) {
		runner := c.runner()
		result, summary, err := runner.ResumeStudy(ctx, dir)
		if result != nil {
			return nil, c.printJSON(result)
		} else if summary != nil || err != nil {
			return summary, err
		}
		return runner.Resume(ctx, dir)
	})
}
