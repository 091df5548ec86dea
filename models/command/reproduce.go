package command

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"text/tabwriter"

	"github.com/strata/strata/models/experiment"
)

var reproduceCommand = subcommand{
	name: "reproduce", stock: true, arguments: "[EXPERIMENT...]", summary: "Repeat the papers' experiments, or list them with their cost",
	example: "train-graph reproduce\ntrain-graph reproduce curves s1\ntrain-graph reproduce mnist -quick",
	define: func(f *flag.FlagSet) action {
		var o experiment.Options
		f.StringVar(&o.Dir, "out", "results", "the folder `DIR` for tables, figures and runs, by default results; the runs in it are reused or resumed")
		f.BoolVar(&o.Quick, "quick", false, "run a reduced version, in a minute or two")
		f.Var((*list)(&o.Set), "set", "change `key=value` in the spec of every run, such as seed=2; may be repeated")
		return func(ctx context.Context, c *console, names []string) error {
			if len(names) == 0 && (given(f, "out") || o.Quick || len(o.Set) > 0) {
				return usagef("-out, -quick and -set go with an experiment's name; `train-graph reproduce` alone lists them")
			} else if len(names) == 0 {
				return listExperiments(c)
			}
			chosen, err := findExperiments(names)
			if err != nil {
				return err
			}
			c.resumeHint = "; the same command goes on from here"
			for _, e := range chosen {
				if err := reproduce(ctx, c, e, o); err != nil {
					return err
				}
			}
			return nil
		}
	},
}

func listExperiments(c *console) error {
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "NAME\tON ONE CORE\tEXPERIMENT")
	for _, e := range experiment.All() {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", e.Name, e.Cost, e.Summary)
	}
	return table.Flush()
}

// findExperiments checks every name before hours are spent on the first.
func findExperiments(names []string) (chosen []experiment.Experiment, err error) {
	for _, name := range names {
		e, ok := experiment.Named(name)
		if !ok {
			var all []string
			for _, e := range experiment.All() {
				all = append(all, e.Name)
			}
			return nil, usagef("there is no experiment %q%s; `train-graph reproduce` lists them", name, suggest(name, all, ""))
		}
		chosen = append(chosen, e)
	}
	return chosen, nil
}

func reproduce(ctx context.Context, c *console, e experiment.Experiment, o experiment.Options) error {
	if o.Quick {
		c.log.Infof("%s: a reduced version", e.Name)
	} else if len(o.Set) == 0 {
		c.log.Infof("%s: about %s on one core; -quick runs a reduced version", e.Name, e.Cost)
	}
	o.Runner = c.runner()
	result, err := e.Reproduce(ctx, o)
	if err != nil {
		return err
	}
	c.log.Infof("done: see %s", filepath.Join(result.Dir, "results.md"))
	return c.printf("%s\n", result.Markdown())
}
