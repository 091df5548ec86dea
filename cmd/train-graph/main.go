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
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/strata/strata/models/run"
	"github.com/strata/strata/models/spec"
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitInterrupted = 130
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
	err := dispatch(ctx, c, args)
	c.progress.clear()
	if c.world != nil {
		return c.leaveWorld(err)
	}
	return c.exitStatus(err)
}

// exitStatus logs how a command ended.
func (c *console) exitStatus(err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, context.Canceled):
		c.log.Warn(strings.TrimSuffix(err.Error(), context.Canceled.Error()) + "interrupted" + c.resumeHint)
		return exitInterrupted
	}
	for line := range strings.Lines(err.Error()) {
		c.log.Error(strings.TrimSuffix(line, "\n"))
	}
	if errors.As(err, new(*run.InputError)) || errors.As(err, new(*spec.Error)) {
		return exitBadInput
	}
	return exitFailed
}

func usagef(format string, args ...any) error { return badInput(fmt.Errorf(format, args...)) }

// blameMissingFolder tells a mistake in -out from a failure to write.
func blameMissingFolder(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return usagef("%w; create its folder first", err)
	}
	return err
}

func badInput(err error) error {
	if err == nil {
		return nil
	}
	return &run.InputError{Err: err}
}
