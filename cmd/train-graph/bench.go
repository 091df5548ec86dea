package main

import (
	"context"
	"encoding/json"
	"flag"
	"slices"
	"strings"

	"github.com/strata/strata/dataset/known"
	"github.com/strata/strata/models/experiment"
)

var benchCommand = command{
	name: "bench", arguments: "[WORKLOAD...]", summary: "Time the standard workloads on MNIST, and print their seconds as JSON",
	example: "train-graph bench rbm gradient",
	define: func(f *flag.FlagSet) action {
		dense := f.Bool("dense", false, "lift every pixel off zero, so that no product can skip any")
		return func(ctx context.Context, c *console, names []string) error {
			for _, name := range names {
				if !slices.Contains(experiment.Workloads(), name) {
					return usagef("there is no workload %q, only %s", name, strings.Join(experiment.Workloads(), ", "))
				}
			}
			if len(names) == 0 {
				names = experiment.Workloads()
			}
			seconds, err := experiment.Bench(ctx, names, experiment.BenchOptions{Dense: *dense, Data: known.Options{Notify: c.note}})
			if err != nil {
				return err
			}
			return json.NewEncoder(c.stdout).Encode(seconds)
		}
	},
}
