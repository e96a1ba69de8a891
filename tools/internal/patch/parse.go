package patch

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/textfile"
)

var (
	hunkHeader    = regexp.MustCompile(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	libraryError  = regexp.MustCompile(`^gitdiff: line (-?\d+): `)
	savedWithCRLF = regexp.MustCompile(`(?m)^(?:diff --git |\+\+\+ )[^\r\n]*(\r*)$`)
	collapsedDiff = regexp.MustCompile(`\+\+\+ \S+.* @@ -\d+`)
)

// Parse reads a patch whose paths have one leading directory, as `patch -p1` does.
func Parse(data []byte) (*Patch, error) { return ParseStripped(data, 1) }

// ParseStripped reads a patch and takes strip leading directories off its paths.
func ParseStripped(data []byte, strip int) (*Patch, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the patch is larger than the limit of %d MiB", MaxSize>>20)
	}
	lines := linediff.Split(normalize(data))
	sections, err := findSections(lines)
	if err != nil {
		return nil, err
	}
	if len(sections) == 0 {
		for _, line := range lines {
			if collapsedDiff.MatchString(line) {
				return nil, errors.New("the patch has lost its line breaks, as text pasted from a web page does; download the raw file instead")
			}
		}
		return nil, errors.New("no unified diff found: expected a `diff --git` line, or `---` and `+++` lines and a hunk")
	}
	p := &Patch{}
	for _, s := range sections {
		file, err := parseSection(lines[s.start:s.end], s.start, strip)
		if err != nil {
			return nil, err
		}
		p.Files = append(p.Files, file)
	}
	p.Header = parseHeader(lines[:sections[0].start])
	return p, nil
}

// normalize undoes a conversion of the whole file to CRLF. A diff's own lines
// tell that apart from a patch to a file that has CRLF.
func normalize(data []byte) string {
	text := textfile.Decode(data)
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if m := savedWithCRLF.FindStringSubmatch(text); m != nil && m[1] != "" {
		text = strings.ReplaceAll(text, m[1]+"\n", "\n")
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}

// section is the lines of one file's diff.
type section struct{ start, end int }

// findSections cuts the text at its file headers. It checks each hunk's line
// counts, since the library takes lines past the count for remarks and drops them.
func findSections(lines []string) ([]section, error) {
	var sections []section
	inGitHeader := false
	begin := func(at int) {
		if n := len(sections); n > 0 {
			sections[n-1].end = at
		}
		sections = append(sections, section{at, len(lines)})
	}
	for i := 0; i < len(lines); {
		switch line := lines[i]; {
		case strings.HasPrefix(line, "diff --git ") && i+1 < len(lines) && gitHeaderField.MatchString(lines[i+1]):
			begin(i)
			inGitHeader = true
		case startsPlainDiff(lines[i:]):
			if !inGitHeader {
				begin(i)
			}
			inGitHeader = false
			for i += 2; i < len(lines) && strings.HasPrefix(lines[i], "@@ -"); {
				var err error
				if i, err = skipHunk(lines, i); err != nil {
					return nil, err
				}
			}
			continue
		case hunkHeader.MatchString(line):
			return nil, fmt.Errorf("line %d: a hunk with no `---` and `+++` lines or other hunk right above it", i+1)
		case !gitHeaderField.MatchString(line):
			inGitHeader = false
		}
		i++
	}
	return sections, nil
}

var gitHeaderField = regexp.MustCompile(`^(--- |index |(old|new|new file|deleted file) mode |(copy|rename) (from|to) |(dis)?similarity index |GIT binary patch|Binary files )`)

func startsPlainDiff(lines []string) bool {
	return len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") && strings.HasPrefix(lines[2], "@@ -")
}

// skipHunk returns the index of the line after the hunk that starts at header.
func skipHunk(lines []string, header int) (int, error) {
	m := hunkHeader.FindStringSubmatch(lines[header])
	if m == nil {
		return 0, fmt.Errorf("line %d: malformed hunk header %q", header+1, strings.TrimSpace(lines[header]))
	}
	before, after := hunkCount(m[1]), hunkCount(m[2])
	i := header + 1
	for ; (before > 0 || after > 0) && i < len(lines); i++ {
		switch lines[i][0] {
		case ' ', '\n':
			before--
			after--
		case '-':
			before--
		case '+':
			after--
		case '\\':
		default:
			return 0, fmt.Errorf("line %d: the hunk at line %d is shorter than its header says, or this line lacks its leading space, + or -", i+1, header+1)
		}
	}
	if before != 0 || after != 0 {
		return 0, fmt.Errorf("line %d: the hunk does not have the number of lines that its header says; is the patch cut short?", header+1)
	}
	if i < len(lines) && lines[i][0] == '\\' {
		i++
	}
	for j := i; j < len(lines) && strings.IndexAny(lines[j], " +-") == 0; j++ {
		if text := strings.TrimSpace(lines[j]); text == "--" || text == "---" || startsPlainDiff(lines[j:]) {
			break
		}
		if lines[j][0] != ' ' {
			return 0, fmt.Errorf("line %d: the hunk at line %d is longer than its header says", j+1, header+1)
		}
	}
	return i, nil
}

func hunkCount(text string) int {
	if text == "" {
		return 1
	}
	n, _ := strconv.Atoi(text) // one that overflows is as wrong as the largest int
	return n
}

func parseSection(lines []string, offset, strip int) (*gitdiff.File, error) {
	isGit := strings.HasPrefix(lines[0], "diff --git ")
	text := strings.Join(lines, "")
	if isGit {
		// The library takes one directory off the paths of a git diff.
		if strip--; strip < 0 {
			text, strip = addPrefixes(lines), 0
		}
	}
	files, _, err := gitdiff.Parse(strings.NewReader(text))
	if err != nil {
		message := err.Error()
		if m := libraryError.FindStringSubmatch(message); m != nil {
			return nil, fmt.Errorf("line %d: %s", offset+hunkCount(m[1]), message[len(m[0]):])
		}
		return nil, err
	}
	if len(files) != 1 {
		return nil, fmt.Errorf("line %d: malformed file header", offset+1)
	}
	file := files[0]
	if !isGit && len(file.TextFragments) == 1 && file.TextFragments[0].OldPosition == 0 && !file.IsDelete {
		file.IsNew, file.OldName = true, "" // `diff -N` names a new file on both sides
	}
	if file.IsNew && file.IsDelete || file.OldName == "" && !file.IsNew || file.NewName == "" && !file.IsDelete {
		return nil, fmt.Errorf("line %d: malformed file header", offset+1)
	}
	for _, name := range []*string{&file.OldName, &file.NewName} {
		if *name == "" {
			continue
		}
		if *name, err = stripPath(*name, strip); err != nil {
			return nil, fmt.Errorf("line %d: %w", offset+1, err)
		}
	}
	return file, nil
}

// addPrefixes turns the output of `git diff --no-prefix` into git's usual form.
func addPrefixes(lines []string) string {
	names := strings.TrimSuffix(strings.TrimPrefix(lines[0], "diff --git "), "\n")
	first, second, _ := strings.Cut(names, " ")
	var b strings.Builder
	b.WriteString("diff --git a/" + first + " b/" + second + "\n")
	inHeader := true
	for _, line := range lines[1:] {
		inHeader = inHeader && !strings.HasPrefix(line, "@@ -")
		if inHeader && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")) && !strings.HasPrefix(line[4:], "/dev/null") {
			line = line[:4] + "a/" + line[4:]
		}
		b.WriteString(line)
	}
	return b.String()
}

func stripPath(name string, strip int) (string, error) {
	if strings.HasPrefix(name, "/") {
		return "", fmt.Errorf("the path %q leaves the tree", name)
	}
	for range strip {
		if _, rest, found := strings.Cut(name, "/"); found {
			name = rest
		}
	}
	name = strings.TrimPrefix(name, "./")
	return name, CheckPath(name)
}
