package command

import (
	"context"
	"flag"

	"github.com/strata/strata/models/spec"
)

var schemaCommand = subcommand{
	name: "schema", stock: true, summary: "Print the JSON Schema of specs, for an editor",
	example: "train-graph schema > strata.schema.json",
	define: func(*flag.FlagSet) action {
		return func(_ context.Context, c *console, _ []string) error { return c.printf("%s", spec.Schema()) }
	},
}
