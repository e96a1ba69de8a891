// Package resolutions remembers how people resolved conflicts, so that nobody is asked twice.
package resolutions

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Known has what people wrote in place of conflicts, by the digest of each conflict.
type Known map[string]string

var markedHunk = regexp.MustCompile(`(?ms)^<{7} .*?^>{7} [^\n]*\n`)

const (
	// hunkLine starts the one line that stands for a conflict when a file is compared with its resolution.
	hunkLine = "\x00"
	// margin is how near to a conflict an edit counts as part of resolving it.
	margin = 3
)

func withoutSpacing(text string) string { return strings.Join(strings.Fields(text), " ") }

func hunkKey(hunk string) string { return cache.Key(withoutSpacing(hunk)) }

// Recall is a port.Request's Recall.
func (r Known) Recall(text string) (string, int) {
	resolved := 0
	text = markedHunk.ReplaceAllStringFunc(text, func(hunk string) string {
		resolution, ok := r[hunkKey(hunk)]
		if !ok {
			return hunk
		}
		resolved++
		return resolution
	})
	return text, resolved
}

// Learn records what took the place of each conflict. It passes over one whose
// surroundings were changed too, since half a resolution would be a wrong one.
func (r Known) Learn(marked, resolved string) {
	if !markedHunk.MatchString(marked) {
		return
	}
	lines := linediff.Split(resolved)
	before := squeezed(linediff.Split(markedHunk.ReplaceAllStringFunc(marked, func(hunk string) string { return hunkLine + hunkKey(hunk) + "\n" })))
	after := squeezed(lines)
	isHunk := func(e linediff.Edit) bool { return e.A1 == e.A0+1 && strings.HasPrefix(before[e.A0], hunkLine) }
	found, ambiguous := Known{}, []string{}
	for edits := linediff.Diff(before, after); len(edits) > 0; {
		n := 1
		for n < len(edits) && edits[n].A0-edits[n-1].A1 < margin {
			n++
		}
		group := edits[:n]
		if edits = edits[n:]; slices.ContainsFunc(group, func(e linediff.Edit) bool { return !isHunk(e) }) {
			// The diff may have matched a line of the resolution, such as a brace, with one beside it.
			group = []linediff.Edit{span(before, after, group[0], group[n-1])}
		}
		for _, e := range group {
			if isHunk(e) {
				key, text := strings.TrimPrefix(before[e.A0], hunkLine), strings.Join(lines[e.B0:e.B1], "")
				if other, seen := found[key]; seen && withoutSpacing(other) != withoutSpacing(text) {
					ambiguous = append(ambiguous, key)
				}
				found[key] = text
			}
		}
	}
	for key, text := range found {
		if !slices.Contains(ambiguous, key) {
			r[key] = text
		}
	}
}

func squeezed(lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = withoutSpacing(line)
	}
	return out
}

// span is the smallest single edit that does what those from first to last do.
func span(before, after []string, first, last linediff.Edit) linediff.Edit {
	e := linediff.Edit{A0: first.A0, A1: last.A1, B0: first.B0, B1: last.B1}
	for e.A0 < e.A1 && e.B0 < e.B1 && before[e.A0] == after[e.B0] {
		e.A0, e.B0 = e.A0+1, e.B0+1
	}
	for e.A0 < e.A1 && e.B0 < e.B1 && before[e.A1-1] == after[e.B1-1] {
		e.A1, e.B1 = e.A1-1, e.B1-1
	}
	return e
}

// File is where a repository keeps them.
const File = txn.StateDir + "/resolutions.json"

// Read reads what a repository remembers.
func Read(r *series.Repo) (Known, error) {
	known := Known{}
	data, err := fs.ReadFile(r.FS, File)
	if errors.Is(err, fs.ErrNotExist) {
		return known, nil
	}
	if err == nil && (json.Unmarshal(data, &known) != nil || known == nil) {
		err = fault.BadInput("%s is damaged; remove it, which forgets earlier resolutions", filepath.Join(r.Dir, File))
	}
	return known, err
}
