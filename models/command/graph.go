package command

import (
	"cmp"
	"context"
	"flag"
	"os"
	"path/filepath"

	"github.com/strata/strata/graph/viz"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/run"
)

var graphCommand = subcommand{
	name: "graph", summary: "Draw the graph of a stage, from a spec or a run, without training",
	example: "train-graph graph -model mnist.yaml -out mnist.svg\ntrain-graph graph -model mnist.yaml -stage pretrain-1 -level ops -profile -out rbm.html",
	define: func(f *flag.FlagSet) action {
		flags, from := defineSpecFlags(f), f.String("run", "", runUsage+", in place of a spec")
		stage := f.String("stage", "", "the `STAGE`, such as pretrain-1 or inference; by default the last stage of training")
		level := f.String("level", "", "the `LEVEL`: architecture or ops; by default ops for pretraining and with -profile")
		gradients := f.Bool("gradients", true, "draw the gradient's nodes; -gradients=false leaves them out")
		profile := f.Bool("profile", false, "run the graph for a second, and show each op's share of the time")
		out := f.String("out", "", "write to this .svg, .html, .dot or .mmd `FILE`, in place of DOT to standard output")
		return func(ctx context.Context, c *console, _ []string) error {
			if _, err := viz.FormatOf(*out); err != nil && *out != "" {
				return badInput(err)
			}
			graphs, err := findGraphs(ctx, c, flags, *from, *profile)
			if err != nil {
				return err
			}
			options := viz.Options{Title: cmp.Or(*stage, graphs.DefaultStage()), NoGradients: !*gradients}
			if options.Level, err = levelOf(*level, *profile || !*gradients || graphs.Pretrains(options.Title)); err != nil {
				return err
			}
			describe := graphs.Describe
			if *profile {
				describe = graphs.Profile
			}
			nodes, err := describe(options.Title)
			if err != nil {
				return err
			}
			if *out == "" {
				return viz.Write(c.stdout, nodes, viz.DOT, options)
			}
			return explainMissingFolder(viz.WriteFile(*out, nodes, options))
		}
	},
}

func levelOf(name string, detailed bool) (viz.Level, error) {
	switch {
	case name == "ops", name == "" && detailed:
		return viz.Ops, nil
	case name == "architecture", name == "":
		return viz.Architecture, nil
	}
	return 0, usagef("-level is %q; expected architecture or ops", name)
}

func findGraphs(ctx context.Context, c *console, flags *specFlags, from string, withData bool) (*run.Graphs, error) {
	runner := &run.Runner{Network: c.network, Warn: c.warn}
	var choice run.Choice
	var err error
	switch {
	case from == "":
		choice, err = flags.build(ctx, c, runner)
	case flags.anyGiven():
		err = usagef("-run has its own spec; give either -run, or -model and its flags")
	case withData || isFolderWithoutModel(from) || c.defines(from):
		choice.Spec, err = run.ReadSpec(from)
	default:
		return run.ReadGraphs(from)
	}
	if err != nil {
		return nil, err
	}
	if !withData {
		return runner.Graphs(ctx, choice.Spec)
	}
	job, err := runner.Prepare(ctx, choice.Spec)
	if err != nil {
		return nil, err
	}
	return job.Graphs()
}

// defines reports whether the program has the network of the run in a folder, and so can draw its training.
func (c *console) defines(dir string) bool {
	s, err := run.ReadSpec(dir)
	return err == nil && c.network != nil && s.Network.Graph == c.network.Name
}

// isFolderWithoutModel tells an unfinished run, which only its spec describes.
func isFolderWithoutModel(path string) bool {
	info, err := os.Stat(path)
	_, missing := os.Stat(filepath.Join(path, models.FileName))
	return err == nil && info.IsDir() && missing != nil
}
