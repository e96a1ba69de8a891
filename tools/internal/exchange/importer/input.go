package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// The limits on one import.
const (
	maxPatches   = 5000
	maxTotalSize = 512 << 20
)

// Kind is a form that patches come in.
type Kind string

// The kinds.
const (
	Quilt     Kind = "quilt"
	Directory Kind = "directory"
	Single    Kind = "patch"
	Mbox      Kind = "mbox"
	Spec      Kind = "spec"
	Git       Kind = "git"
)

// Input is someone's patches, in order.
type Input struct {
	Kind     Kind
	patches  []*incoming
	footer   string // comments below the last patch
	comments string // above patches that were left out, until the next patch takes them
	warnings []string
	size     int64
}

// incoming is one patch of an Input.
type incoming struct {
	*patch.Patch
	source        string // the name to show to the user
	file          string // empty unless it is a file of its own
	above, beside string // comments
}

// ReadOptions supply what an input does not specify itself.
type ReadOptions struct {
	// Strip is the -pN of patches that no series or spec lists.
	Strip int
	// Macros are for a spec, and win over its own definitions.
	Macros map[string]string
}

var (
	specLine        = regexp.MustCompile(`(?im)^[ \t]*((Patch\d*|Name)[ \t]*:|%(prep|patchlist)\b)`)
	mailLine        = regexp.MustCompile(`^(From |Subject: )`)
	messageStart    = regexp.MustCompile(`^(From |(From|Author|Date|Subject|Description): |#)`)
	traceOfDiff     = regexp.MustCompile(`(?mi)^(--- \S|\*\*\* |Index: |diff |Binary files | \d+ files? changed|Content-Transfer-Encoding: base64)`)
	coverLetter     = regexp.MustCompile(`(?im)^Subject:\s*\[[^\]]*\b0+/\d+\]`)
	plainFileHeader = regexp.MustCompile(`(?m)^--- [^"\n]+\n\+\+\+ [^"\n]+\n@@ -`)
	cherryPick      = regexp.MustCompile(`\n*\(cherry picked from commit [0-9a-f]+\)$`)
)

// Read reads the patches at a path, and detects their form from their content.
func Read(path string, options ReadOptions) (*Input, error) {
	in := &Input{}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		err = fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		err = in.readDirectory(path, options)
	default:
		err = in.readFile(path, options)
	}
	if err == nil && len(in.patches) == 0 {
		err = errors.New(strings.Join(append([]string{path + " holds no patch to import"}, in.warnings...), "\n"))
	}
	if err != nil {
		return nil, fault.BadInput("%w", err)
	}
	return in, nil
}

// ReadCommits reads a commit, or a range A..B, of the git repository in dir.
func ReadCommits(dir, revisions string) (*Input, error) {
	picked, err := history.Pick(dir, revisions)
	if err != nil {
		return nil, fault.BadInput("%s in %s: %w", revisions, dir, err)
	}
	in := &Input{Kind: Git, warnings: picked.Warnings}
	for i, p := range picked.Patches {
		p.Body = cherryPick.ReplaceAllString(p.Body, "") // Pick's note: an import keeps the message as it is
		in.patches = append(in.patches, &incoming{Patch: p, source: fmt.Sprintf("commit %d (%s)", i+1, p.Subject)})
	}
	return in, nil
}

func readPath(path string, limit int64) ([]byte, error) {
	return textfile.Read(os.DirFS(filepath.Dir(path)), filepath.Base(path), limit)
}

func (in *Input) readFile(path string, options ReadOptions) error {
	data, err := readPath(path, patch.MaxSize)
	if err != nil {
		return err
	}
	text := textfile.Clean(data)
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b")), bytes.HasPrefix(data, []byte("\xfd7zXZ")), bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return fmt.Errorf("%s is compressed; unpack it first", path)
	case mailLine.MatchString(text) || hasDiff(text) && !strings.Contains(text, "\n%prep"):
		return in.readMails(path, data, options.Strip)
	case len(data) > series.MaxListSize:
		return fmt.Errorf("%s holds no diff, and is larger than the limit of %d MiB for a series or spec file", path, series.MaxListSize>>20)
	case specLine.MatchString(text):
		return in.readSpec(path, data, options.Macros)
	}
	err = in.readSeries(path, data)
	if err != nil && len(in.patches) == 0 && !strings.Contains(filepath.Base(path), "series") {
		return fmt.Errorf("%s is not a patch, mbox or spec file, since it holds no unified diff and no PatchN: line\nRead as a quilt series: %w", path, err)
	}
	return err
}

// hasDiff also finds a diff that has lost its line breaks, which the parser then explains.
func hasDiff(text string) bool {
	for line := range strings.Lines(text) {
		if line[0] != '#' && (strings.HasPrefix(line, "diff --git ") || strings.HasPrefix(line, "+++ ") || strings.Contains(line, "@@ -")) {
			return true
		}
	}
	return false
}

func (in *Input) readMails(path string, data []byte, strip int) error {
	mails := patch.SplitMails(data)
	if in.Kind = Mbox; len(mails) == 1 {
		in.Kind = Single
	}
	for i, mail := range mails {
		p := &incoming{source: filepath.Base(path), file: path}
		if in.Kind == Mbox {
			p.source, p.file = fmt.Sprintf("%s, mail %d", p.source, i+1), ""
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			p.file = "" // a pipe's name, such as /dev/fd/63, says nothing of the patch
		}
		if isCoverLetter(mail) {
			continue
		}
		var err error
		if p.Patch, err = parse(mail, strip); err != nil {
			if text := textfile.Clean(mail); in.Kind == Single || hasDiff(text) || strings.Contains(text, "Encoding: base64") {
				return fmt.Errorf("%s: %w", p.source, err)
			}
			in.warn("%s holds no diff, and is left out", p.source)
			continue
		}
		if err := in.add(p); err != nil {
			return err
		}
	}
	return nil
}

// parse also takes the paths that diff writes on Windows. Git quotes a backslash that is part of a name.
func parse(data []byte, strip int) (*patch.Patch, error) {
	p, err := patch.ParseStripped(data, strip)
	if err != nil || !strings.Contains(strings.Join(p.Paths(), ""), `\`) {
		return p, err
	}
	text := plainFileHeader.ReplaceAllStringFunc(textfile.Decode(data), strings.NewReplacer(`\`, "/").Replace)
	return patch.ParseStripped([]byte(text), strip)
}

// isCoverLetter goes by the subject, since a cover letter may quote a diff.
func isCoverLetter(mail []byte) bool {
	const longestHeader = 32 << 10
	header, _, _ := strings.Cut(textfile.Clean(mail[:min(len(mail), longestHeader)]), "\n\n")
	return coverLetter.MatchString(header)
}

// isEmptyPatch is true for a file with nothing in it, or with only a message. One that shows
// traces of a diff, or is of no known form, may be a damaged patch, which must not be passed over.
func isEmptyPatch(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || messageStart.MatchString(text) && !hasDiff(text) && !traceOfDiff.MatchString(text)
}

// addFile reads a file of dir as one patch, however many commits it holds.
func (in *Input) addFile(fsys fs.FS, dir string, line series.Line) error {
	info, err := fs.Stat(fsys, line.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s in %s", line.Path, dir)
	case err != nil:
		return fmt.Errorf("%s: %w", line.Path, cmp.Or(errors.Unwrap(err), err))
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file", line.Path)
	}
	if in.size += info.Size(); in.size > maxTotalSize && info.Size() <= patch.MaxSize {
		return fmt.Errorf("with %s, the patches are larger than the limit of %d MiB for one import", line.Path, maxTotalSize>>20)
	}
	data, err := textfile.Read(fsys, line.Path, patch.MaxSize)
	if err != nil {
		return err
	}
	if isCoverLetter(data) && len(patch.SplitMails(data)) == 1 {
		return nil
	}
	p, err := parse(data, line.Strip)
	if err != nil && isEmptyPatch(textfile.Clean(data)) {
		in.warn("%s holds no diff, and is left out", line.Path)
		in.comments += line.Above
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", line.Path, err)
	}
	line.Above, in.comments = in.comments+line.Above, ""
	return in.add(&incoming{Patch: p, source: line.Path, file: filepath.Join(dir, line.Path), above: line.Above, beside: line.Beside})
}

func (in *Input) add(p *incoming) error {
	if in.patches = append(in.patches, p); len(in.patches) > maxPatches {
		return fmt.Errorf("one import has a limit of %d patches, and there are more", maxPatches)
	}
	return nil
}

func (in *Input) warn(format string, args ...any) {
	in.warnings = append(in.warnings, fmt.Sprintf(format, args...))
}
