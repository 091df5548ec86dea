// Package command is the command line of train-graph: its subcommands, flags, log,
// signals and MPI. [Main] gives all of that to a network of your own.
// docs/command.md describes the subcommands.
package command

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/machine"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/run"
)

// Main makes the program a train-graph that trains one network, in place of a
// spec's layers, and then ends the process. See [run.Network] for the graph.
//
//	func main() { command.Main("vae", vae) }
func Main(name string, define func(g *graph.Graph, net *layers.Bank)) {
	os.Exit(Execute(context.Background(), &run.Network{Name: name, Graph: define}, os.Args[1:], os.Stdout, os.Stderr))
}

// Execute runs one command line, and returns its exit status. Without a network it
// is train-graph. It acts on the whole process: it catches SIGINT and SIGTERM, sets
// the number of threads, and joins an MPI job.
func Execute(ctx context.Context, network *run.Network, args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	c := newConsole(network, stdout, stderr)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	limitMemory(machine.Memory())
	err := dispatch(ctx, c, args)
	c.progress.clear()
	if c.world != nil {
		return c.leaveWorld(err)
	}
	return c.exitStatus(err)
}
