// Package fault sorts errors into the classes that the exit codes promise.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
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
// A disk that is full or read-only is the machine's fault whatever the class. So is
// a denied access with no class: one to an input of the user's is given that class.
func ExitCode(err error) int {
	c, hasClass := errors.AsType[classed](err)
	switch {
	case err == nil:
		return 0
	case isAny(err, syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EROFS):
		return ExitHostLacks
	case hasClass:
		return c.code
	case isAny(err, syscall.EACCES, syscall.EPERM):
		return ExitHostLacks
	}
	return ExitFailed
}

func isAny(err error, causes ...error) bool {
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}
