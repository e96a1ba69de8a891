// Package fault sorts errors into the classes that the exit codes promise.
package fault

import (
	"errors"
	"fmt"
)

// The exit codes.
const (
	ExitFailed    = 1 // a check, test or proof failed, or a conflict needs a person
	ExitBadInput  = 2
	ExitHostLacks = 3
)

type classed struct {
	error
	code int
}

func (c classed) Unwrap() error { return c.error }

// BadInput is an error in the user's arguments or files.
func BadInput(format string, args ...any) error {
	return classed{fmt.Errorf(format, args...), ExitBadInput}
}

// HostLacks is an error that a program, a privilege or a download would resolve.
func HostLacks(format string, args ...any) error {
	return classed{fmt.Errorf(format, args...), ExitHostLacks}
}

// ExitCode is the code of the outermost class in err, or ExitFailed if it has none.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if c, ok := errors.AsType[classed](err); ok {
		return c.code
	}
	return ExitFailed
}
