// Package exporter writes a branch's series in the forms that other tools read.
package exporter

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// git makes no commit without an author.
const (
	unknownAuthor = "Unknown"
	unknownEmail  = "unknown@kubequilt.invalid"
)

// Series is a branch whose patches are known to apply.
type Series struct {
	branch *series.Branch
	stock  *patch.Tree
	steps  []step
}

// step is one patch, with a complete header and with its hunks at the right line numbers.
type step struct {
	entry *series.Entry
	*patch.Patch
	before, after *patch.Tree
	changed       []string
	refreshed     bool
	// unvendored lists the modules that it moves in go.mod and not in vendor/.
	unvendored []string
}

// Result says what an export wrote.
type Result struct {
	Branch  string `json:"branch"`
	Base    string `json:"base"`
	Patches int    `json:"patches"`
	// Files are the names written in a directory.
	Files []string `json:"files,omitempty"`
	// Refreshed are the fixes whose diffs were regenerated.
	Refreshed []string `json:"refreshed"`
	Warnings  []string `json:"warnings"`
	GitBranch string   `json:"gitBranch,omitempty"`
	Onto      string   `json:"onto,omitempty"`
	Commit    string   `json:"commit,omitempty"`
}

// Prepare applies the branch's series to its base.
func Prepare(r *repo.Release) (*Series, error) {
	s := &Series{branch: r.Branch, stock: r.Stock()}
	before := s.stock
	for _, e := range r.Entries {
		st := step{entry: e, before: before.Clone(), after: before.Clone()}
		if err := r.Push(st.after, e); err != nil {
			return nil, err
		}
		if err := st.refresh(r.Source); err != nil {
			return nil, fmt.Errorf("branch %s: %s: %w", r.Name, e.File(), err)
		}
		var err error
		if st.unvendored, err = st.findUnvendored(r.Source); err != nil {
			return nil, fmt.Errorf("branch %s: %s: %w", r.Name, e.File(), err)
		}
		st.Header = s.complete(e.Patch.Header, e.Fix)
		s.steps, before = append(s.steps, st), st.after
	}
	return s, nil
}

// complete fills in the header fields that git needs, with values that are the same in every run.
func (s *Series) complete(h patch.Header, subject string) patch.Header {
	user, _, _ := strings.Cut(h.Email, "@")
	h.Author, h.Email = cmp.Or(h.Author, user, unknownAuthor), cmp.Or(h.Email, unknownEmail)
	h.Subject = cmp.Or(h.Subject, subject)
	for _, date := range []time.Time{h.Date, s.branch.Released, time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)} {
		if h.Date = date; !date.IsZero() {
			break
		}
	}
	return h
}

func (s *Series) result() *Result {
	r := &Result{Branch: s.branch.Name, Base: s.branch.Base, Patches: len(s.steps), Refreshed: []string{}, Warnings: []string{}}
	for _, st := range s.steps {
		if st.refreshed {
			r.Refreshed = append(r.Refreshed, st.entry.Fix)
		}
		if len(st.unvendored) > 0 {
			r.warn(st, "it moves %s in go.mod, and the export cannot carry the vendored files; in a source with vendor/, "+
				"run hack/update-vendor.sh after the patches, or the build fails or keeps the old code", strings.Join(st.unvendored, ", "))
		}
	}
	return r
}

func (r *Result) warn(st step, format string, args ...any) {
	r.Warnings = append(r.Warnings, st.entry.File()+": "+fmt.Sprintf(format, args...))
}
