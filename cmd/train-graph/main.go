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
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/strata/strata/internal/machine"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs one command line, and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := newConsole(stdout, stderr)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	limitMemory(machine.Memory())
	err := dispatch(ctx, c, args)
	c.progress.clear()
	if c.world != nil {
		return c.leaveWorld(err)
	}
	return c.exitStatus(err)
}
