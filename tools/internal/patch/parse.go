package patch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// startsCommit matches the top of a message that follows a diff, as in `git log -p` or patches joined with cat.
var startsCommit = regexp.MustCompile(`^((From|Author|Subject|Description): |commit [0-9a-f]{7,}\b)`)

// Parse reads a patch whose paths have one leading directory, as `patch -p1` does.
func Parse(data []byte) (*Patch, error) { return ParseStripped(data, 1) }

// ParseStripped reads a patch and takes strip leading directories off its paths.
// Of several commits, the first gives the header, and the others' headers go into its body.
func ParseStripped(data []byte, strip int) (*Patch, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the patch is larger than the limit of %d MiB", MaxSize>>20)
	}
	text := decode(data)
	if err := checkIsText(text); err != nil {
		return nil, err
	}
	p := &Patch{}
	var commits, notes []Header // notes are mails with no diff, such as a cover letter
	offset := 0
	for _, raw := range splitMails(text) {
		mail, charset := unwrapMIME(raw)
		if !strings.HasSuffix(mail, "\n") {
			mail += "\n"
		}
		s := scanner{lines: linediff.Split(mail), offset: offset}
		sections, err := s.sections()
		if err != nil {
			return nil, err
		}
		if len(sections) == 0 {
			notes = append(notes, parseHeader(s.lines, charset))
		}
		for i, section := range sections {
			file, err := parseSection(s.lines[section.start:section.end], offset+section.start, strip)
			if err != nil {
				return nil, err
			}
			p.Files = append(p.Files, file)
			p.noteLevel(file, s.lines[section.start:section.end], strip)
			if i == 0 {
				commits = append(commits, parseHeader(s.lines[:section.start], charset))
				continue
			}
			gap := s.lines[sections[i-1].end:section.start]
			if top := slices.IndexFunc(gap, startsCommit.MatchString); top >= 0 {
				commits = append(commits, parseHeader(gap[top:], charset))
			}
		}
		offset += strings.Count(raw, "\n")
	}
	if len(p.Files) == 0 {
		return nil, whyNoDiff(text)
	}
	p.Header = commits[0]
	p.absorb(append(commits[1:], notes...))
	return p, nil
}
