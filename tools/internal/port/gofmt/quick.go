package gofmt

import (
	"bytes"
	"crypto/sha256"
	"strings"
	"sync"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// knownClean has the digests of sources that are formatted. Branches share most of their new code.
var knownClean sync.Map

// changesAreClean formats only the declarations that a change touches, which in
// a large file is many times quicker. False means that it cannot tell.
func changesAreClean(old, changed []byte) bool {
	if len(old) == 0 {
		return isClean(changed)
	}
	lines := linediff.Split(string(changed))
	checked := 0
	for _, e := range linediff.Diff(linediff.Split(string(old)), lines) {
		// The lines on either side are taken too, since a change can spoil the gap between declarations.
		from, to := max(e.B0-1, 0), min(e.B1+1, len(lines))
		if to <= checked {
			continue
		}
		for from > 0 && !startsDeclaration(lines, from) {
			from--
		}
		for to < len(lines) && !startsDeclaration(lines, to) {
			to++
		}
		text := strings.Join(lines[from:to], "")
		if to < len(lines) {
			text = strings.TrimSuffix(text, "\n")
		}
		if from > 0 {
			if strings.Contains(text, "\nimport ") { // whether it may stand there depends on the rest
				return false
			}
			text = "package p\n\n" + text
		}
		if !isClean([]byte(text)) {
			return false
		}
		checked = to
	}
	return true
}

// startsDeclaration reports whether a paragraph starts at lines[at] that is a
// top-level declaration, with or without a comment.
func startsDeclaration(lines []string, at int) bool {
	if lines[at-1] != "\n" {
		return false
	}
	for at < len(lines)-1 && strings.HasPrefix(lines[at], "//") {
		at++
	}
	keyword, _, _ := strings.Cut(lines[at], " ")
	return keyword == "func" || keyword == "type" || keyword == "var" || keyword == "const"
}

func isClean(src []byte) bool {
	check, _ := knownClean.LoadOrStore(sha256.Sum256(src), sync.OnceValue(func() bool {
		formatted, err := source(src)
		return err == nil && bytes.Equal(formatted, src)
	}))
	return check.(func() bool)()
}
