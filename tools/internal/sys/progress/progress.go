// Package progress shows what long work is doing: a spinner on a terminal,
// plain lines elsewhere.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	spinInterval  = 100 * time.Millisecond
	plainInterval = 30 * time.Second // often enough that CI does not look hung
	spinner       = `|/-\`
	clearLine     = "\r\x1b[K"
)

// Log reports stages, one at a time. It is safe for concurrent use.
type Log struct {
	out      io.Writer
	terminal *os.File // nil unless out is a terminal

	mu     sync.Mutex
	detail string
}

// New returns a Log that writes to out.
func New(out io.Writer) *Log {
	l := &Log{out: out}
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		l.terminal = f
	}
	return l
}

// Printf writes a permanent line, which the spinner does not overwrite.
func (l *Log) Printf(format string, args ...any) {
	line := fmt.Sprintf(format, args...) + "\n"
	if l.terminal != nil {
		line = clearLine + line
	}
	l.write(line)
}

// Detail says how far the current stage has come.
func (l *Log) Detail(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.detail = fmt.Sprintf(format, args...)
}

// Stage shows name while work runs, and then how it ended.
func (l *Log) Stage(name string, work func() error) error {
	start, interval := time.Now(), spinInterval
	l.Detail("")
	if l.terminal == nil {
		interval = plainInterval
		l.Printf("%s ...", name)
	}
	done := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for frame := 0; ; frame++ {
			select {
			case <-done:
				return
			case <-ticker.C:
				l.tick(name, frame, time.Since(start))
			}
		}
	})
	err := work()
	close(done)
	ticking.Wait()

	ending := "done"
	if err != nil {
		ending = "failed"
	}
	l.Printf("%s: %s (%.1fs)", name, ending, time.Since(start).Seconds())
	return err
}

func (l *Log) tick(name string, frame int, elapsed time.Duration) {
	l.mu.Lock()
	line := fmt.Sprintf("%s (%s) %s", name, elapsed.Round(time.Second), l.detail)
	l.mu.Unlock()
	if l.terminal == nil {
		l.Printf("%s", line)
		return
	}
	// A line that wraps could not be cleared.
	if width, _, err := term.GetSize(int(l.terminal.Fd())); err == nil && width > 3 && len(line) > width-3 {
		line = line[:width-3]
	}
	l.write(fmt.Sprintf("%s%c %s", clearLine, spinner[frame%len(spinner)], line))
}

func (l *Log) write(s string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = io.WriteString(l.out, s) // work goes on without its progress
}
