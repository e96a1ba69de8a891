// Package proc runs subprocesses, and shows one that fails as a command that
// can be pasted into a shell.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

const (
	// stopGrace is how long a cancelled program may take to clean up.
	stopGrace  = 60 * time.Second
	shownLines = 40
)

// Cmd is a program to run.
type Cmd struct {
	Args  []string
	Dir   string
	Env   []string // added to the environment
	Unset []string // names taken out of it
	Stdin io.Reader
	// Stdout, if set, gets the output that Run would return.
	Stdout io.Writer
	// Stderr, if set, gets the messages that an Error would hold.
	Stderr     io.Writer
	Attributes *syscall.SysProcAttr
}

// Error is a program's failure.
type Error struct {
	Command string
	Output  string
	Err     error
}

func (e *Error) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %v\n%s", e.Command, e.Err, Tail(e.Output, shownLines)))
}

func (e *Error) Unwrap() error { return e.Err }

// Is matches a system error, such as a full disk, that the program gave as the cause at the end of a line.
func (e *Error) Is(target error) bool {
	errno, ok := target.(syscall.Errno)
	return ok && strings.Contains(strings.ToLower(e.Output)+"\n", ": "+errno.Error()+"\n")
}

// ExitCode is the code with which the program behind err exited, or -1.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// Run runs the program to its end and returns its standard output.
func (c Cmd) Run(ctx context.Context) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Stdin, &stdout, &stderr
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(c.Unset, name)
	}), c.Env...)
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	if c.Stderr != nil {
		cmd.Stderr = c.Stderr
	}
	cmd.SysProcAttr = c.Attributes
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = stopGrace

	err := cmd.Run()
	switch {
	case err == nil:
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, fault.HostLacks("%s is not installed; `kubequilt doctor` says how to get it", c.Args[0])
	}
	return stdout.Bytes(), &Error{Command: c.String(), Output: stderr.String(), Err: err}
}

func (c Cmd) String() string {
	var words []string
	if c.Dir != "" {
		words = append(words, "cd", Quote(c.Dir), "&&")
	}
	for _, pair := range c.Env {
		name, value, _ := strings.Cut(pair, "=")
		words = append(words, name+"="+Quote(value))
	}
	for _, arg := range c.Args {
		words = append(words, Quote(arg))
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote makes s one word of a POSIX shell.
func Quote(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Tail is the last n lines of text.
func Tail(text string, n int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

// LineWriter calls a function for each whole line written to it.
type LineWriter struct {
	Line    func(string)
	partial []byte
}

func (w *LineWriter) Write(p []byte) (int, error) {
	w.partial = append(w.partial, p...)
	for {
		line, rest, found := bytes.Cut(w.partial, []byte("\n"))
		if !found {
			return len(p), nil
		}
		w.Line(string(line))
		w.partial = rest
	}
}
