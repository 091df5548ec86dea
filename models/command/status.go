package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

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

func badInput(err error) error {
	if err == nil {
		return nil
	}
	return &run.InputError{Err: err}
}

// explainMissingFolder tells a mistake in -out from a failure to write.
func explainMissingFolder(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return usagef("%w; create its folder first", err)
	}
	return err
}
