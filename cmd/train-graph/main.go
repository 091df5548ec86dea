// Train-graph trains deep networks one layer at a time, applies them, and draws
// their graphs.
//
//	train-graph -model deepae.yaml
//	train-graph -data table.csv -target price
//
// "train-graph help" lists the subcommands, and docs/command.md describes them.
package main

import (
	"context"
	"os"

	"github.com/strata/strata/models/command"
)

func main() {
	os.Exit(command.Execute(context.Background(), nil, os.Args[1:], os.Stdout, os.Stderr))
}
