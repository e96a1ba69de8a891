package exporter

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// SpecFile holds the PatchN: lines of an RPM export.
const SpecFile = "patches.spec"

const quiltList = "series"

// Quilt writes dir/series and a FIX.patch for each patch.
func (s *Series) Quilt(dir string, force bool) (*Result, error) {
	name := func(i int) string { return s.steps[i].entry.Fix + ".patch" }
	var list strings.Builder
	for i, st := range s.steps {
		list.WriteString(series.Line{Path: name(i), Strip: 1, Above: st.entry.Above, Beside: st.entry.Beside}.String())
	}
	return s.writePatches(dir, name, file{quiltList, list.String() + s.branch.Footer()}, force)
}

// Debian writes dir as the debian/patches of a "3.0 (quilt)" source package.
// DEP-3 takes a mail's From and Subject as its Author and Description.
func (s *Series) Debian(dir string, force bool) (*Result, error) {
	var refused strings.Builder
	for _, st := range s.steps {
		changes, err := st.beyondDpkg()
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			fmt.Fprintf(&refused, "  %s: %s\n", st.entry.File(), change)
		}
	}
	if refused.Len() > 0 {
		return nil, fault.BadInput("branch %s: dpkg-source cannot take:\n%sMake such changes in debian/rules (a binary file goes in debian/source/include-binaries), "+
			"and take them out of the patch after `kubequilt edit %[1]s`", s.branch.Name, refused.String())
	}
	return s.Quilt(dir, force)
}

// RPM writes an NNNN-FIX.patch for each patch, and SpecFile. The numbers start at first.
func (s *Series) RPM(dir string, first int, force bool) (*Result, error) {
	name := func(i int) string { return fmt.Sprintf("%04d-%s.patch", first+i, s.steps[i].entry.Fix) }
	var spec strings.Builder
	for i, st := range s.steps {
		comments := specComments(st.entry.Above + strings.TrimSpace(st.entry.Beside))
		if subject := specComments("# " + st.Subject); !strings.Contains(comments, subject) {
			comments += subject
		}
		fmt.Fprintf(&spec, "%sPatch%d: %s\n", comments, first+i, name(i))
	}
	return s.writePatches(dir, name, file{SpecFile, spec.String() + specComments(s.branch.Footer())}, force)
}

// specComments escapes comments for a spec. rpm expands macros even in comments, and a backslash hides the next
// character.
func specComments(comments string) string {
	var b strings.Builder
	escape := strings.NewReplacer("%", "%%", `\`, `\\`)
	for line := range strings.Lines(comments) {
		b.WriteString(strings.Join(strings.FieldsFunc(escape.Replace(line), unicode.IsControl), " ") + "\n")
	}
	return strings.ToValidUTF8(b.String(), "?")
}

func (s *Series) writePatches(dir string, name func(int) string, list file, force bool) (*Result, error) {
	r := s.result()
	var files []file
	for i, st := range s.steps {
		text, err := st.patchFile()
		if err != nil {
			return nil, err
		}
		files = append(files, file{name(i), text})
		for _, change := range st.beyondPatch() {
			r.warn(st, "GNU patch cannot make %s; apply the export with git (`git quiltimport`, or `%%autosetup -S git`)", change)
		}
	}
	files = append(files, list) // last, so that it never lists a patch that is not there yet
	for _, f := range files {
		r.Files = append(r.Files, f.name)
	}
	return r, writeDir(dir, files, s.imported(dir, files), force)
}

// Mbox writes a mail for each patch.
func (s *Series) Mbox(w io.Writer) (*Result, error) {
	r := s.result()
	var mbox strings.Builder
	for _, st := range s.steps {
		text, err := st.mail()
		if err != nil {
			return nil, err
		}
		mbox.WriteString(text + "\n")
		if strings.HasPrefix(st.Subject, "[") {
			r.warn(st, "its subject starts with a bracket, so use `git am --keep-non-patch`")
		}
	}
	_, err := io.WriteString(w, sealed(mbox.String()))
	return r, err
}

// MboxFile is Mbox into a file, which must be new, empty or an earlier export unless force is set.
func (s *Series) MboxFile(path string, force bool) (*Result, error) {
	if info, err := os.Stat(path); err == nil {
		if info.IsDir() {
			return nil, fault.BadInput("%s is not a file; name one, or - for standard output", path)
		}
		if !force && info.Mode().IsRegular() && info.Size() > 0 && !isExportedMbox(path) {
			return nil, fault.BadInput("%s exists and is not an earlier export, or has been edited since; name another file, or replace it with --force", path)
		}
	}
	var mbox strings.Builder
	r, err := s.Mbox(&mbox)
	if err != nil {
		return nil, err
	}
	return r, safefile.Write(path, []byte(mbox.String()))
}

// sealField, the second line of an mbox, has the digest of the rest. If it still matches, the next export can safely replace the file.
const sealField = "X-Kubequilt-Digest: "

func sealed(mbox string) string {
	return strings.Replace(mbox, "\n", "\n"+sealField+digest(mbox)+"\n", 1)
}

func isExportedMbox(path string) bool {
	data, err := textfile.Read(os.DirFS(filepath.Dir(path)), filepath.Base(path), maxExportSize)
	if err != nil {
		return false
	}
	text := textfile.Clean(data)
	first, rest, _ := strings.Cut(text, "\n")
	_, rest, _ = strings.Cut(rest, "\n")
	return text == sealed(first+"\n"+rest)
}
