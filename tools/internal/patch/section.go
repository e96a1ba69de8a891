package patch

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const devNull = "/dev/null"

var (
	errFileHeader = errors.New("malformed file header")
	libraryError  = regexp.MustCompile(`^gitdiff: line (-?\d+): `)
	// spacedDate is the date after a file's name, when the tab between them has become spaces.
	spacedDate = regexp.MustCompile(` +(\d{4}-\d\d-\d\d \d\d:\d\d.*|\w{3} \w{3} +\d+ \d\d:\d\d:\d\d \d{4}.*)$`)
	manySlash  = regexp.MustCompile(`//+`)
)

// parseSection reads one file's diff, whose first line has this offset in the patch.
func parseSection(lines []string, offset, strip int) (*gitdiff.File, error) {
	top := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "--- ") })
	var file *gitdiff.File
	var err error
	if top < 0 || slices.ContainsFunc(lines[:top], isMoveField) {
		file, err = parseGitNamed(lines, strip)
	} else {
		file, err = parseHunkNamed(lines, top, strip)
	}
	if err == nil {
		err = checkFile(file)
	}
	if err == nil {
		return file, nil
	}
	if m := libraryError.FindStringSubmatch(err.Error()); m != nil {
		return nil, fmt.Errorf("line %d: %s", offset+hunkCount(m[1]), err.Error()[len(m[0]):])
	}
	return nil, fmt.Errorf("line %d: %w", offset+1, err)
}

func isMoveField(line string) bool {
	return strings.HasPrefix(line, "rename ") || strings.HasPrefix(line, "copy ")
}

// lineReader hands the library lines that are cut already, so that hunks share the memory of the patch's text.
type lineReader struct{ lines []string }

func (r *lineReader) ReadString(byte) (string, error) {
	if len(r.lines) == 0 {
		return "", io.EOF
	}
	line := r.lines[0]
	r.lines = r.lines[1:]
	return line, nil
}

func (r *lineReader) Read(p []byte) (int, error) {
	if len(r.lines) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.lines[0])
	if r.lines[0] = r.lines[0][n:]; r.lines[0] == "" {
		r.lines = r.lines[1:]
	}
	return n, nil
}

func parseOne(parts ...[]string) (*gitdiff.File, error) {
	files, _, err := gitdiff.Parse(&lineReader{slices.Concat(parts...)})
	if err != nil {
		return nil, err
	}
	if len(files) != 1 {
		return nil, errFileHeader
	}
	return files[0], nil
}

// parseGitNamed reads a rename, a copy or a change with no hunks, whose names git's header gives.
func parseGitNamed(lines []string, strip int) (*gitdiff.File, error) {
	// The library takes one directory off the paths of a git diff.
	if strip--; strip < 0 {
		lines, strip = addPrefixes(lines), 0
	}
	file, err := parseOne(lines)
	if err != nil {
		return nil, err
	}
	file.OldName, file.NewName = stripPath(file.OldName, strip), stripPath(file.NewName, strip)
	return file, nil
}

// addPrefixes turns the output of `git diff --no-prefix` into git's usual form.
func addPrefixes(lines []string) []string {
	prefixed := func(name string) string {
		if rest, quoted := strings.CutPrefix(name, `"`); quoted {
			return `"a/` + rest
		}
		return "a/" + name
	}
	lines = slices.Clone(lines)
	names := strings.TrimSuffix(strings.TrimPrefix(lines[0], "diff --git "), "\n")
	if half := len(names) / 2; half > 0 && names[:half] == names[half+1:] { // the two names matter only if they are the same
		lines[0] = "diff --git " + prefixed(names[:half]) + " " + prefixed(names[:half]) + "\n"
	}
	for i, line := range lines {
		if strings.HasPrefix(line, "--- ") {
			lines[i], lines[i+1] = "--- "+prefixed(line[4:]), "+++ "+prefixed(lines[i+1][4:])
			break
		}
	}
	return lines
}

// parseHunkNamed reads a diff that the `---` and `+++` lines at top name. The library
// misreads those lines as old tools and editors leave them, so it gets stand-ins.
func parseHunkNamed(lines []string, top, strip int) (*gitdiff.File, error) {
	oldName, oldEpoch := parseNameLine(lines[top])
	newName, newEpoch := parseNameLine(lines[top+1])
	hunks := lines[top+2:]
	var header []string
	isNew, isDelete := oldName == devNull, newName == devNull
	if top > 0 {
		header = append([]string{"diff --git a/f b/f\n"}, lines[1:top]...)
	}
	// `diff -N` names an absent file as if it were there, and dates it 1970.
	isNew = isNew || (oldEpoch || top == 0) && strings.HasPrefix(hunks[0], "@@ -0,0 ")
	isDelete = isDelete || newEpoch && strings.Contains(hunkHeader.FindString(hunks[0]), " +0,0 ")

	standIns := []string{"--- a/f\n", "+++ b/f\n"}
	for _, line := range header {
		if strings.HasPrefix(line, "new file mode ") {
			isNew, standIns[0] = true, "--- "+devNull+"\n"
		} else if strings.HasPrefix(line, "deleted file mode ") {
			isDelete, standIns[1] = true, "+++ "+devNull+"\n"
		}
	}
	file, err := parseOne(header, standIns, hunks)
	if err != nil {
		return nil, err
	}
	// As in git, the new name counts unless it is the old one with a suffix, such as .new.
	name := stripPath(newName, strip)
	if old := stripPath(oldName, strip); newName == devNull || oldName != devNull && old != "" && strings.HasPrefix(name, old) {
		name = old
	}
	file.IsNew, file.IsDelete, file.OldName, file.NewName = isNew, isDelete, name, name
	if isNew {
		file.OldName = ""
	}
	if isDelete {
		file.NewName = ""
	}
	return file, nil
}

// parseNameLine reads a `---` or `+++` line, and reports whether its date is the start of 1970.
func parseNameLine(line string) (name string, epoch bool) {
	text := strings.TrimRight(line[len("--- "):], "\r\n")
	name, date, tabbed := strings.Cut(text, "\t")
	if !tabbed {
		date = spacedDate.FindString(text)
		name = strings.TrimRight(strings.TrimSuffix(text, date), " ")
	}
	if strings.HasPrefix(name, `"`) {
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
	}
	date = strings.TrimSpace(date)
	for _, layout := range []string{"2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05 -07:00"} {
		if t, err := time.Parse(layout, date); err == nil {
			return name, t.Equal(time.Unix(0, 0))
		}
	}
	t, err := time.Parse(time.ANSIC, date) // local time, of an unknown zone
	return name, err == nil && t.Sub(time.Unix(0, 0)).Abs() < 24*time.Hour
}

// stripPath leaves an absolute path as it is, for CheckPath to refuse.
func stripPath(name string, strip int) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	name = manySlash.ReplaceAllString(name, "/")
	for range strip {
		if _, rest, found := strings.Cut(name, "/"); found {
			name = rest
		}
	}
	return strings.TrimPrefix(name, "./")
}

// checkFile refuses a header that contradicts itself or its hunks, or whose paths leave the tree.
func checkFile(f *gitdiff.File) error {
	moves := f.IsRename || f.IsCopy
	switch {
	case f.IsNew != (f.OldName == ""), f.IsDelete != (f.NewName == ""), f.IsNew && f.IsDelete,
		moves && (f.IsNew || f.IsDelete), f.IsRename && f.IsCopy:
		return errFileHeader
	case !moves && !f.IsNew && !f.IsDelete && !f.IsBinary && len(f.TextFragments) == 0 && (f.OldMode == 0 || f.NewMode == 0):
		return fmt.Errorf("the diff of %q has no hunks; is the patch cut short?", f.NewName)
	}
	for _, h := range f.TextFragments {
		if f.IsNew && h.OldLines > 0 || f.IsDelete && h.NewLines > 0 {
			return errors.New("the file is new or deleted, yet a hunk has lines on both sides")
		}
	}
	for _, name := range []string{f.OldName, f.NewName} {
		if name == "" {
			continue
		}
		if err := CheckPath(name); err != nil {
			return err
		}
	}
	return nil
}
