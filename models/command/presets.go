package command

import (
	"context"
	"flag"

	"github.com/strata/strata/models/presets"
)

var presetsCommand = subcommand{
	name: "presets", stock: true, arguments: "[NAME]", summary: "List the specs that come with the program, or print one",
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
