package merge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

var funcName = regexp.MustCompile(`^func (?:\(\w* ?\*?([^)]*)\) )?(\w+)`)

// function is a top-level function as gofmt lays it out, found without parsing.
type function struct{ name, text string }

func functions(src string) []function {
	var all []function
	for {
		start := strings.Index(src, "\nfunc ")
		if start < 0 {
			return all
		}
		src = src[start+1:]
		header, _, _ := strings.Cut(src, "\n")
		end := strings.Index(src, "\n}\n")
		if m := funcName.FindStringSubmatch(header); m != nil && end > 0 && !strings.Contains(src[:end], "\nfunc ") && !strings.HasSuffix(header, "}") {
			all, src = append(all, function{m[1] + "." + m[2], src[:end+len("\n}")]}), src[end+1:]
		}
	}
}

// hollow empties the functions that match. Their names stay, so that none seems to have moved.
func hollow(src string, match func(function) bool) string {
	var out strings.Builder
	for _, f := range functions(src) {
		if match(f) {
			before, after, _ := strings.Cut(src, f.text)
			out.WriteString(before + "func " + strings.Join(word.FindAllString(f.name, -1), "_") + "() {}")
			src = after
		}
	}
	return out.String() + src
}

// plainlySound reports whether a clean merge by lines passes the checks by
// syntax, judging by the functions that the patch has to do with: reading the
// others is most of a port's time. False means that the whole file must tell.
func plainlySound(base, ours, theirs, text string) bool {
	b, o := linediff.Split(base), linediff.Split(ours)
	var changed []string
	for _, e := range linediff.Diff(b, o) {
		for _, line := range slices.Concat(b[e.A0:e.A1], o[e.B0:e.B1]) {
			if line = strings.TrimSpace(line); word.MatchString(line) {
				changed = append(changed, line)
			}
		}
	}
	inBase, inOurs, inTheirs := byName(base), byName(ours), byName(theirs)
	apart := func(f function) bool {
		old, kept := inBase[f.name], inTheirs[f.name]
		// A function of theirs that has gained one of our lines may be where the code went.
		return old != "" && kept != "" && old == inOurs[f.name] && (f.text == old || f.text == kept) &&
			!slices.ContainsFunc(changed, func(line string) bool { return strings.Count(kept, line) > strings.Count(old, line) })
	}
	base, ours, theirs, text = hollow(base, apart), hollow(ours, apart), hollow(theirs, apart), hollow(text, apart)
	for _, src := range []string{base, ours, theirs} {
		if _, err := parseFile(src); err != nil {
			return false
		}
	}
	second, by := mergeGo(base, ours, theirs)
	return by.doubts+by.conflicts == 0 && sameButLayout(second, text) && len(revivedStatements(base, ours, theirs, text)) == 0
}

// byName leaves out the names that several functions have.
func byName(src string) map[string]string {
	texts := map[string]string{}
	for _, f := range functions(src) {
		if _, twice := texts[f.name]; twice {
			f.text = ""
		}
		texts[f.name] = f.text
	}
	return texts
}
