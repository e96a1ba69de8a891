package merge

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// listFormat is a kind of file that is made of entries. An entry is a line and
// the lines below it that are indented further.
type listFormat struct {
	files *regexp.Regexp
	// entry matches an entry's first line. Its first group that matches is the entry's key.
	entry *regexp.Regexp
	// closer is the line that ends an entry, if the format has one.
	closer string
	// sorted formats are kept in order by their tools. In ordered ones, "- " starts a step of a sequence.
	sorted, ordered bool
}

var listFormats = []listFormat{
	{files: regexp.MustCompile(`\.ya?ml$`), entry: regexp.MustCompile(`^ *(?:(- .*)|([\w./"'-]+):(?: .*)?)$`), ordered: true},
	{files: regexp.MustCompile(`\.md$`), entry: regexp.MustCompile(`^ *(?:([-*+] .*)|(\|[^|]*\|).*)$`)},
	{files: regexp.MustCompile(`^(go|vendor)\.mod$`), entry: regexp.MustCompile(`^\t?((?:require |replace )?[^\s/]\S*) [^(]+$`), sorted: true},
	{files: regexp.MustCompile(`^(go|vendor)\.sum$`), entry: regexp.MustCompile(`^(\S+ \S+) \S+$`), sorted: true},
	{files: regexp.MustCompile(`^BUILD(\.bazel)?$`), entry: regexp.MustCompile(`^ +("(?:[:@]|//|[\w./-]+\.\w+")[^ ]*),$`), sorted: true},
	{files: regexp.MustCompile(`\.(bats|bash|sh)$`), entry: regexp.MustCompile(`^(@test .*|function [\w:-]+|[\w:-]+\(\))(?:\(\))? \{$`), closer: "}"},
}

// mergeText merges a file that is not Go. It is git's merge, and then the rules
// for an insertion that both sides made and for neighbouring entries of a list.
func mergeText(name, base, ours, theirs string) (string, *merger) {
	m, all := &merger{}, chunks(base, ours, theirs)
	format := slices.IndexFunc(listFormats, func(f listFormat) bool { return f.files.MatchString(path.Base(name)) })
	theirGains := gained(linediff.Split(base), linediff.Split(theirs))
	for i, c := range all {
		if !c.conflicts() {
			if len(c.base)+len(c.theirs) == 0 && hasGainedBlock(base, theirs, c.ours) {
				m.doubt()
			}
		} else if all[i].resolved = longerInsertion(c); all[i].resolved != nil {
			m.note(RuleContained)
		} else if format >= 0 && !movedOutside(c, theirGains) {
			if all[i].resolved = listFormats[format].merge(c, all[i+1].base); all[i].resolved != nil {
				m.note(RuleAdjacent)
			}
		}
	}
	var text string
	text, m.conflicts = write(all)
	return text, m
}

// hasGainedBlock reports whether they have added, somewhere, several lines just like these.
func hasGainedBlock(base, theirs string, lines []string) bool {
	const several = 3
	block := strings.TrimSpace(strings.Join(lines, ""))
	return strings.Count(block, "\n") >= several-1 && strings.Count(theirs, block) > strings.Count(base, block)
}

// longerInsertion returns one side's new lines if they start or end with all of the other's.
func longerInsertion(c chunk) []string {
	short, long := c.ours, c.theirs
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(c.base) > 0 || !slices.ContainsFunc(short, word.MatchString) {
		return nil
	}
	if slices.Equal(long[:len(short)], short) || slices.Equal(long[len(long)-len(short):], short) && indent(short[0]) == indent(long[0]) {
		return long
	}
	return nil
}

// movedOutside reports whether they have gained, outside a chunk, a line that we add or remove in it.
func movedOutside(c chunk, theirGains map[string]int) bool {
	inside := gained(c.base, c.theirs)
	for line, n := range gained(c.base, c.ours) {
		if n != 0 && theirGains[line] > inside[line] && (len(c.ours) == 1 || n < 0) && word.MatchString(line) {
			return true
		}
	}
	return false
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// level is a line's indent. YAML may put a sequence at the indent of its key, so a step counts as deeper.
func (f listFormat) level(line string) int {
	if f.isStep(line) {
		return 2*indent(line) + 1
	}
	return 2 * indent(line)
}

func (f listFormat) isStep(line string) bool {
	return f.ordered && strings.HasPrefix(strings.TrimSpace(line), "- ")
}

// key is "" for a line that starts no entry.
func (f listFormat) key(line string) string {
	if match := f.entry.FindStringSubmatch(strings.TrimRight(line, "\r\n")); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line == "#" || strings.HasPrefix(line, "# ")
}

// entries returns the keys and the level of lines that are whole entries of one
// list, given the lines that follow them.
func (f listFormat) entries(lines, below []string) (keys []string, level int, ok bool) {
	open := false
	for _, line := range lines {
		switch key := f.key(line); {
		case !strings.HasSuffix(line, "\n"):
			return nil, 0, false
		case isBlankOrComment(line), len(keys) > 0 && f.level(line) > level:
		case open && strings.TrimSpace(line) == f.closer:
			open = false
		case key == "" || open || len(keys) > 0 && f.level(line) < level:
			return nil, 0, false
		default:
			keys, level, open = append(keys, key), f.level(line), f.closer != ""
		}
	}
	next := slices.IndexFunc(below, func(line string) bool { return !isBlankOrComment(line) })
	return keys, level, len(keys) > 0 && !open && (next < 0 || f.level(below[next]) <= level)
}

// merge resolves a conflict between changes to different entries, or returns nil.
func (f listFormat) merge(c chunk, below []string) []string {
	if !f.sorted {
		if lines := f.mergeNeighbours(c, below); lines != nil {
			return lines
		}
	}
	return f.mergeByKey(c, below)
}

// mergeNeighbours makes both sides' edits, if each is of whole entries and they only touch.
func (f listFormat) mergeNeighbours(c chunk, below []string) []string {
	type edit struct {
		from, to int
		lines    []string
	}
	var edits []edit
	for _, side := range [][]string{c.theirs, c.ours} {
		for _, e := range linediff.Diff(c.base, side) {
			edits = append(edits, edit{e.A0, e.A1, side[e.B0:e.B1]})
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	result, done, lastLevel := []string{}, 0, 0
	var added []string
	for i, e := range edits {
		samePlace := i > 0 && edits[i-1].from == e.to
		if e.from < done || samePlace && f.ordered {
			return nil
		}
		for _, lines := range [][]string{c.base[e.from:e.to], e.lines} {
			if len(lines) == 0 {
				continue
			}
			keys, level, whole := f.entries(lines, slices.Concat(c.base[e.to:], below))
			// A deeper entry would pass to the one that the other side put above it.
			if !whole || i > 0 && e.from == done && level > lastLevel || slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(added, key) }) {
				return nil
			}
			lastLevel = level
		}
		keys, _, _ := f.entries(e.lines, nil)
		result, added, done = slices.Concat(result, c.base[done:e.from], e.lines), append(added, keys...), e.to
	}
	return append(result, c.base[done:]...)
}

// mergeByKey merges a list in which every entry is one line.
func (f listFormat) mergeByKey(c chunk, below []string) []string {
	all := slices.Concat(c.base, c.ours, c.theirs)
	if keys, _, whole := f.entries(all, below); !whole || len(keys) != len(all) {
		return nil
	}
	var byKey [3]map[string]string
	for i, lines := range [][]string{c.base, c.ours, c.theirs} {
		byKey[i] = map[string]string{}
		for _, line := range lines {
			byKey[i][f.key(line)] = line
		}
		if len(byKey[i]) != len(lines) {
			return nil
		}
	}
	// Each side's entries that the result has, in the form that it has them.
	var kept [2][]string
	adds, bothRemove := [2]bool{}, slices.ContainsFunc(c.base, func(line string) bool { return byKey[1][f.key(line)]+byKey[2][f.key(line)] == "" })
	for i, lines := range [][]string{c.ours, c.theirs} {
		for _, line := range lines {
			key := f.key(line)
			chosen, ok := pick(func(s string) string { return s }, byKey[0][key], byKey[1][key], byKey[2][key])
			if !ok {
				return nil
			}
			if adds[i] = adds[i] || byKey[0][key] == ""; chosen != "" {
				kept[i] = append(kept[i], chosen)
			}
		}
	}
	// An entry that both lack may be one that a side has rewritten. The order of new steps is a person's choice.
	if bothRemove && (adds[0] || adds[1]) || adds[0] && adds[1] && f.isStep(all[0]) {
		return nil
	}
	return f.interleave(kept[0], kept[1])
}

// interleave joins two lists and keeps the order of each. It returns nil if they disagree on it.
func (f listFormat) interleave(ours, theirs []string) []string {
	result := []string{}
	for len(ours) > 0 && len(theirs) > 0 {
		oursWaits, theirsWaits := slices.Contains(theirs, ours[0]), slices.Contains(ours, theirs[0])
		switch {
		case ours[0] == theirs[0]:
			result, ours, theirs = append(result, ours[0]), ours[1:], theirs[1:]
		case oursWaits && theirsWaits:
			return nil
		case theirsWaits || !oursWaits && f.sorted && ours[0] < theirs[0]:
			result, ours = append(result, ours[0]), ours[1:]
		default:
			result, theirs = append(result, theirs[0]), theirs[1:]
		}
	}
	return append(append(result, ours...), theirs...)
}
