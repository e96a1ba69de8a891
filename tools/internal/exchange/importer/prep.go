package importer

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

var (
	patchCommand = regexp.MustCompile(`^%(?:patch(\d*)|autopatch|autosetup)$`)
	// patchInShell is how a line of shell names one patch, or all.
	patchInShell = regexp.MustCompile(`%\{?PATCH(\d+)|%\{?patches\b`)
	shellApplies = regexp.MustCompile(`\b(patch|am|apply|for)\s|__patch`)
	stripInShell = regexp.MustCompile(`\s-\w*p ?(\d)\b`)
)

// command interprets a line of %prep that applies patches.
func (r *specReader) command(line string, words []string) error {
	m := patchCommand.FindStringSubmatch(words[0])
	if m == nil {
		return r.shell(line)
	}
	// The options are text, and a macro in one that does not matter here may well be unknown.
	flags := pflag.NewFlagSet(words[0], pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, letter := range "pmMdbzFoSna" {
		flags.StringP(string(letter), string(letter), "", "")
	}
	for _, letter := range "RNEZsvqcCDT" {
		flags.BoolP(string(letter), string(letter), false, "")
	}
	listed := flags.StringArrayP("P", "P", nil, "")
	flags.String("fuzz", "", "")
	if err := flags.Parse(words[1:]); err != nil {
		return fmt.Errorf("%s: %w", words[0], err)
	}
	if flags.Changed("N") {
		return nil
	}
	if r.applies = true; flags.Changed("R") || flags.Changed("d") {
		return fmt.Errorf("%s with -R or -d has no equivalent in a series; write the patch forwards, from the top of the tree", words[0])
	}
	err := r.innermost().undecided
	number := func(text string, otherwise int) int {
		if text == "" {
			return otherwise
		}
		text, expandErr := r.expand(text, 0)
		n, parseErr := strconv.ParseUint(text, 10, 31)
		if parseErr != nil {
			parseErr = fmt.Errorf("%s: want a number, not %.40q", words[0], text)
		}
		err = cmp.Or(err, expandErr, parseErr)
		return int(n)
	}
	option := func(name string, otherwise int) int { return number(flags.Lookup(name).Value.String(), otherwise) }

	isAuto, names := strings.HasPrefix(words[0], "%auto"), append(*listed, flags.Args()...)
	strip := option("p", 1)
	if !isAuto {
		if strip = option("p", 0); m[1] != "" || len(names) == 0 {
			names = append([]string{m[1]}, names...)
		}
	}
	if words[0] == "%autosetup" || len(names) == 0 {
		low, high := option("m", 0), option("M", math.MaxInt)
		return cmp.Or(err, r.applyRange(low, high, strip))
	}
	for _, name := range names {
		if n := number(name, 0); err == nil {
			err = r.applyNumber(n, strip)
		}
	}
	return err
}

// shell interprets a line such as `patch -p1 < %{PATCH1}` or `git am %{patches}`.
func (r *specReader) shell(line string) error {
	uses := patchInShell.FindAllStringSubmatch(strings.ReplaceAll(line, "%%", ""), -1)
	if len(uses) == 0 || !shellApplies.MatchString(line) {
		return nil
	}
	r.applies = true
	strip, err := 1, r.innermost().undecided
	if m := stripInShell.FindStringSubmatch(line); m != nil {
		strip = int(m[1][0] - '0')
	}
	for _, use := range uses {
		if n, notOne := strconv.Atoi(use[1]); notOne != nil {
			err = cmp.Or(err, r.applyRange(0, math.MaxInt, strip))
		} else {
			err = cmp.Or(err, r.applyNumber(n, strip))
		}
	}
	return err
}

func (r *specReader) applyRange(low, high, strip int) error {
	if r.work += len(r.declared); r.work > maxMacroWork {
		return errRunaway
	}
	for _, p := range r.declared {
		if low <= p.n && p.n <= high && !p.applied {
			r.apply(p, strip)
		}
	}
	return nil
}

func (r *specReader) applyNumber(n, strip int) error {
	switch p := r.byNumber[n]; {
	case p == nil:
		return fmt.Errorf("it applies Patch%d, which no line above declares", n)
	case p.applied:
		return fmt.Errorf("it applies Patch%d a second time", n)
	default:
		r.apply(p, strip)
		return nil
	}
}

func (r *specReader) apply(p *specPatch, strip int) {
	const deepest = 100 // no path has more directories to take off
	p.Strip, p.applied = min(strip, deepest), true
	r.applied = append(r.applied, p.Line)
}
