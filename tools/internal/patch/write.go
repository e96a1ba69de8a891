package patch

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1" // git names a blob by it
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

const (
	usualContext = 3
	maxContext   = 12
	maxHunkLabel = 80
)

// Format writes the patch in its canonical form.
func (p *Patch) Format() []byte {
	return []byte(p.Header.Format() + p.FormatDiff())
}

// FormatDiff writes the changes alone.
func (p *Patch) FormatDiff() string {
	var b strings.Builder
	for _, f := range p.Files {
		canonical := *f
		if !f.IsBinary { // git needs the index line for a binary hunk only
			canonical.OldOIDPrefix, canonical.NewOIDPrefix = "", ""
		}
		// A plain diff has no modes, but git's form needs one to add or delete a file.
		if f.IsNew && f.NewMode == 0 {
			canonical.NewMode = fs.FileMode(Regular)
		}
		if f.IsDelete && f.OldMode == 0 {
			canonical.OldMode = fs.FileMode(Regular)
		}
		text := canonical.String()
		// GNU patch ends a name at a space unless a tab follows the name.
		for _, header := range []string{"\n--- a/" + f.OldName, "\n+++ b/" + f.NewName} {
			if strings.Contains(header[len("\n--- "):], " ") {
				text = strings.Replace(text, header+"\n", header+"\t\n", 1)
			}
		}
		b.WriteString(text)
	}
	return b.String()
}

// Between returns the patch that turns one tree into another of the same base.
func Between(header Header, before, after *Tree) (*Patch, error) {
	names, err := before.Differences(after)
	if err != nil {
		return nil, err
	}
	p := &Patch{Header: header}
	for _, name := range names {
		old, err := before.Read(name)
		if err != nil {
			return nil, err
		}
		changed, err := after.Read(name)
		if err != nil {
			return nil, err
		}
		if old != nil && changed != nil && (old.Mode == Symlink) != (changed.Mode == Symlink) {
			p.Files = append(p.Files, diffFile(name, old, nil))
			old = nil
		}
		p.Files = append(p.Files, diffFile(name, old, changed))
	}
	return p, nil
}

func diffFile(name string, old, changed *File) *gitdiff.File {
	f := &gitdiff.File{OldName: name, NewName: name}
	switch {
	case old == nil:
		old = &File{}
		f.IsNew, f.OldName, f.NewMode = true, "", fs.FileMode(changed.Mode)
	case changed == nil:
		changed = &File{}
		f.IsDelete, f.NewName, f.OldMode = true, "", fs.FileMode(old.Mode)
	case old.Mode != changed.Mode:
		f.OldMode, f.NewMode = fs.FileMode(old.Mode), fs.FileMode(changed.Mode)
	}
	switch {
	case bytes.Equal(old.Data, changed.Data):
	case IsBinary(old.Data) || IsBinary(changed.Data):
		f.IsBinary, f.BinaryFragment, f.ReverseBinaryFragment = true, binaryLiteral(changed.Data), binaryLiteral(old.Data)
		f.OldOIDPrefix, f.NewOIDPrefix = blobID(old.Data), blobID(changed.Data)
		if absent := strings.Repeat("0", 2*sha1.Size); f.IsNew {
			f.OldOIDPrefix = absent
		} else if f.IsDelete {
			f.NewOIDPrefix = absent
		}
	default:
		f.TextFragments = diffText(string(old.Data), string(changed.Data))
	}
	return f
}

// IsBinary is git's test for content that has no lines.
func IsBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

func blobID(data []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))
}

func binaryLiteral(data []byte) *gitdiff.BinaryFragment {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(data) // a buffer cannot fail
	_ = w.Close()
	return &gitdiff.BinaryFragment{Method: gitdiff.BinaryPatchLiteral, Size: int64(len(data)), RawData: packed.Bytes()}
}

// diffText widens the context until each hunk fits in one place only, so that
// the patch still applies when other patches shift its lines.
func diffText(old, changed string) []*gitdiff.TextFragment {
	a, b := &text{lines: linediff.Split(old)}, linediff.Split(changed)
	edits := linediff.Diff(a.lines, b)
	ambiguous := func(h *gitdiff.TextFragment) bool {
		before, _ := hunkSides(h)
		return len(a.find(before)) > 1
	}
	for context := usualContext; ; context++ {
		hunks := groupEdits(a.lines, b, edits, context)
		if context == maxContext || !slices.ContainsFunc(hunks, ambiguous) {
			return hunks
		}
	}
}

func groupEdits(a, b []string, edits []linediff.Edit, context int) []*gitdiff.TextFragment {
	var hunks []*gitdiff.TextFragment
	label, labelled := "", 0
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].A0-edits[n-1].A1 <= 2*context {
			n++
		}
		first, last := edits[0], edits[n-1]
		lead, trail := min(context, first.A0), min(context, len(a)-last.A1)
		at := first.A0 - lead
		for ; labelled < at; labelled++ { // git's default label: the last line that starts with a letter
			if line := a[labelled]; line[0] < unicode.MaxASCII && unicode.IsLetter(rune(line[0])) {
				label = line
			}
		}
		h := &gitdiff.TextFragment{
			Comment:     strings.TrimSpace(strings.ToValidUTF8(label[:min(len(label), maxHunkLabel)], "")),
			OldPosition: int64(at), OldLines: int64(last.A1 + trail - at),
			NewPosition: int64(first.B0 - lead), NewLines: int64(last.B1 + trail - first.B0 + lead),
			LeadingContext: int64(lead), TrailingContext: int64(trail),
		}
		h.OldPosition += min(h.OldLines, 1) // an empty range names the line above it
		h.NewPosition += min(h.NewLines, 1)
		add := func(op gitdiff.LineOp, lines []string) int64 {
			for _, line := range lines {
				h.Lines = append(h.Lines, gitdiff.Line{Op: op, Line: line})
			}
			return int64(len(lines))
		}
		for _, e := range edits[:n] {
			add(gitdiff.OpContext, a[at:e.A0])
			h.LinesDeleted += add(gitdiff.OpDelete, a[e.A0:e.A1])
			h.LinesAdded += add(gitdiff.OpAdd, b[e.B0:e.B1])
			at = e.A1
		}
		add(gitdiff.OpContext, a[at:at+trail])
		hunks, edits = append(hunks, h), edits[n:]
	}
	return hunks
}
