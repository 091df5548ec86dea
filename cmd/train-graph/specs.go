package main

import (
	"context"
	"flag"
	"maps"
	"strings"

	"github.com/strata/strata/models/presets"
	"github.com/strata/strata/models/spec"
)

var initCommand = command{
	name: "init", summary: "Print the spec that suits some data, with its reasons",
	example: "train-graph init -data table.csv -target price > price.yaml",
	define: func(f *flag.FlagSet) action {
		flags := defineSpecFlags(f, false)
		return func(ctx context.Context, c *console, _ []string) error {
			runner := c.runner()
			choice, err := flags.build(ctx, c, runner)
			if err != nil {
				return err
			}
			if _, err := runner.Prepare(ctx, choice.Spec); err != nil {
				return err
			}
			settings := choice.Spec.Flatten()
			maps.DeleteFunc(choice.Reasons, func(key, _ string) bool { return key != "" && (!hasKey(settings, key) || overridden(flags.sets, key)) })
			text, err := choice.Spec.Marshal(choice.Reasons)
			if err != nil {
				return err
			}
			return c.printf("%s", text)
		}
	},
}

func within(key, block string) bool { return key == block || strings.HasPrefix(key, block+".") }

func hasKey(settings map[string]string, block string) bool {
	for key := range settings {
		if within(key, block) {
			return true
		}
	}
	return false
}

// overridden reports whether a -set replaced what a reason explains.
func overridden(sets []string, key string) bool {
	for _, set := range sets {
		if block, _, _ := strings.Cut(set, "="); within(key, block) {
			return true
		}
	}
	return false
}

var checkCommand = command{
	name: "check", summary: "Check a spec and its data, and print the plan",
	example: "train-graph check -model deepae.yaml",
	define: func(f *flag.FlagSet) action {
		flags := defineSpecFlags(f, true)
		return func(ctx context.Context, c *console, _ []string) error {
			runner := c.runner()
			choice, err := flags.build(ctx, c, runner)
			if err != nil {
				return err
			}
			job, err := runner.Prepare(ctx, choice.Spec)
			if err != nil {
				return err
			}
			for _, fact := range job.Plan() {
				if err := c.printf("%-12s %s\n", fact.Name, printable(fact.Value)); err != nil {
					return err
				}
			}
			return nil
		}
	},
}

var presetsCommand = command{
	name: "presets", arguments: "[NAME]", summary: "List the specs that come with the program, or print one",
	example: "train-graph presets mnist-fast.yaml > mine.yaml",
	define: func(*flag.FlagSet) action {
		return func(_ context.Context, c *console, args []string) error {
			if len(args) > 1 {
				return usagef("presets prints one at a time, but got %d names", len(args))
			}
			if len(args) == 1 {
				preset, ok := presets.Named(args[0])
				if !ok {
					return usagef("there is no preset %q%s", args[0], suggest(args[0], presetNames(), ""))
				}
				return c.printf("%s", preset.Text)
			}
			for _, preset := range presets.All() {
				if err := c.printf("%-32s %s\n", preset.Name, preset.Summary); err != nil {
					return err
				}
			}
			return nil
		}
	},
}

func presetNames() (names []string) {
	for _, preset := range presets.All() {
		names = append(names, preset.Name)
	}
	return names
}

var schemaCommand = command{
	name: "schema", summary: "Print the JSON Schema of specs, for an editor",
	example: "train-graph schema > strata.schema.json",
	define: func(*flag.FlagSet) action {
		return func(_ context.Context, c *console, _ []string) error { return c.printf("%s", spec.Schema()) }
	},
}
