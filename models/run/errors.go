package run

import (
	"context"
	"errors"

	"github.com/strata/strata/dataset/disk"
	"github.com/strata/strata/models/run/internal/tables"
)

// InputError marks a mistake in what was asked for: a spec, its data, or a folder.
type InputError struct{ Err error }

// Error returns the cause's message.
func (e *InputError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *InputError) Unwrap() error { return e.Err }

// inputError marks an error as the input's, unless it is an interruption or the machine's.
func inputError(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.As(err, new(*tables.UnavailableError)) || errors.As(err, new(*disk.Error)) {
		return err
	}
	return &InputError{err}
}
