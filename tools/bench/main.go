// Command bench measures kubequilt against its speed targets, each beside its
// peer in the same run. It exits 1 if a target is missed.
//
//	bench KUBEQUILT [SECTION...]
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
)

var sections = []struct {
	name string
	run  func(*bench) error
}{
	{"check", (*bench).check},
	{"scale", (*bench).scale},
	{"build", (*bench).build},
	{"port", (*bench).port},
	{"typed-port", (*bench).typedPort},
	{"branch-new", (*bench).branchNew},
	{"cross-port", (*bench).crossPort},
	{"cross-port-typed", (*bench).crossPortTyped},
	{"node", (*bench).node},
	{"admission", (*bench).admission},
	{"kubelet", (*bench).kubelet},
	{"verify", (*bench).verify},
}

// onRequest are the sections that take too long to run unless they are named.
var onRequest = []string{"cross-port-typed", "verify"}

// bench works on a copy of the repository's patches and series.
type bench struct {
	tool    string
	repo    string
	scratch string
	table   *tabwriter.Writer
	missed  bool
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: bench KUBEQUILT [SECTION...]")
	}
	tool, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	b := &bench{tool: tool, table: tabwriter.NewWriter(os.Stdout, 0, 4, 2, ' ', 0)}
	b.row("WORK", "KUBEQUILT", "PEER", "RESULT", "TARGET", "")
	ran := 0
	for _, section := range sections {
		if len(args) == 1 && !slices.Contains(onRequest, section.name) || slices.Contains(args[1:], section.name) {
			fmt.Fprintln(os.Stderr, "measuring", section.name)
			if err := b.inCopy(section.run); err != nil {
				return errors.Join(fmt.Errorf("%s: %w", section.name, err), b.table.Flush())
			}
			ran++
		}
	}
	switch err := b.table.Flush(); {
	case err != nil:
		return err
	case ran < len(args)-1:
		return fmt.Errorf("%q names a section that does not exist", args[1:])
	case b.missed:
		return errors.New("a target was missed")
	}
	return nil
}

func (b *bench) inCopy(section func(*bench) error) (err error) {
	if b.scratch, err = os.MkdirTemp("", "kubequilt-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.repo = filepath.Join(b.scratch, "repo")
	for _, dir := range []string{"patches", "series"} {
		if err := os.CopyFS(filepath.Join(b.repo, dir), os.DirFS(dir)); err != nil {
			return err
		}
	}
	return section(b)
}

func (b *bench) row(work, ours, peer, result, target, verdict string) {
	_, _ = fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\t%s\t%s\n", work, ours, peer, result, target, verdict) // Flush reports it
}

func (b *bench) judge(met bool) string {
	if met {
		return "met"
	}
	b.missed = true
	return "MISSED"
}
