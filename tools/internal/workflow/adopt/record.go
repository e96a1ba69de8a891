// Package adopt puts kubequilt's series into a vendor's repository, and brings
// newer ones later. "Built-in" is what kubequilt offers, from its binary or from a
// checkout, and "local" is the vendor's repository.
package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// RecordFile is the record's place in a repository. It also keeps an empty series/ in git.
const RecordFile = "series/taken.yaml"

const (
	recordFormat = 1
	recordHeader = "# What was taken from kubequilt, for `kubequilt update` to compare with. Commit it.\n"
	digestLength = 16
)

// Scope says whether new branches or fixes are added automatically. It is empty if that is not known yet.
type Scope string

// The scopes.
const (
	Every  Scope = "all"
	Chosen Scope = "chosen"
)

// Record is the common ancestor of a three-way update, as digests.
type Record struct {
	Format      int   `yaml:"format"`
	NewBranches Scope `yaml:"newBranches,omitempty"`
	NewFixes    Scope `yaml:"newFixes,omitempty"`
	// Chosen fixes are wanted on every branch.
	Chosen []string `yaml:"chosen,omitempty"`
	// Sources are the states of the built-in series that were pulled, oldest first.
	Sources  []string                 `yaml:"sources,flow,omitempty"`
	Branches map[string]*BranchRecord `yaml:"branches,omitempty"`
	Readmes  map[string]string        `yaml:"readmes,omitempty"`
	Ranges   map[string]string        `yaml:"ranges,omitempty"`
}

// BranchRecord is what one branch took, by fix.
type BranchRecord struct {
	// Build is the digest of the built-in settings and lock.
	Build   string            `yaml:"build,omitempty"`
	Patches map[string]string `yaml:"patches,omitempty"`
	// PortedFrom names the built-in branch that a patch came from, if that is not this branch.
	PortedFrom map[string]string `yaml:"portedFrom,omitempty"`
	// Omitted is the omissions in branch.yaml that the vendor did not write.
	Omitted map[string]string `yaml:"omitted,omitempty"`
}

// ReadRecord reads a repository's record, which is blank if it has none.
func ReadRecord(repo *series.Repo) (*Record, error) {
	r := &Record{}
	switch data, err := textfile.Read(repo.FS, RecordFile, series.MaxListSize); {
	case errors.Is(err, fs.ErrNotExist):
		r.Format = recordFormat
	case err != nil:
		return nil, fault.BadInput("%w", err)
	default:
		if err := r.parse(textfile.Clean(data)); err != nil {
			return nil, fault.BadInput("%s: %w\nRestore it from version control. Or remove it, and `kubequilt update` will ask about every patch that differs", RecordFile, err)
		}
	}
	r.Branches, r.Readmes, r.Ranges = made(r.Branches), made(r.Readmes), made(r.Ranges)
	return r, nil
}

func (r *Record) parse(text string) error {
	var version struct{ Format int }
	if yaml.Unmarshal([]byte(text), &version) == nil && version.Format > recordFormat {
		return fmt.Errorf("its format is %d, which needs a newer kubequilt", version.Format)
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(r); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if r.Format != recordFormat {
		return fmt.Errorf("format is %d; want %d", r.Format, recordFormat)
	}
	for _, scope := range []Scope{r.NewBranches, r.NewFixes} {
		if scope != "" && scope != Every && scope != Chosen {
			return fmt.Errorf("newBranches or newFixes is %q; want %s or %s", scope, Every, Chosen)
		}
	}
	for _, fix := range slices.AppendSeq(slices.Collect(maps.Keys(r.Readmes)), maps.Keys(r.Ranges)) { // they become paths
		if err := series.CheckFixName(fix); err != nil {
			return err
		}
	}
	return nil
}

// Bytes is the record's file.
func (r *Record) Bytes() ([]byte, error) {
	out := bytes.NewBufferString(recordHeader)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(r), encoder.Close())
	return out.Bytes(), err
}

func made[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

func (r *Record) branch(name string) *BranchRecord {
	b := r.Branches[name]
	if b == nil {
		b = &BranchRecord{}
		r.Branches[name] = b
	}
	b.Patches, b.PortedFrom, b.Omitted = made(b.Patches), made(b.PortedFrom), made(b.Omitted)
	return b
}

// TookPatch notes that a branch got e from the built-in branch from.
func (r *Record) TookPatch(branch, from string, e *series.Entry) {
	r.branch(branch).took(branch, from, e)
}

func (b *BranchRecord) took(branch, from string, e *series.Entry) {
	b.forget(e.Fix)
	if b.Patches[e.Fix] = patchDigest(e); from != branch {
		b.PortedFrom[e.Fix] = from
	}
}

func (b *BranchRecord) forget(fix string) {
	delete(b.Patches, fix)
	delete(b.PortedFrom, fix)
}

// TakeFixFiles stages the built-in README and releases.yaml of a fix, where the repository has none.
func (r *Record) TakeFixFiles(o *operation.Operation, fix string) error {
	for name, digests := range map[string]map[string]string{ReadmeFile(fix): r.Readmes, series.RangesFile(fix): r.Ranges} {
		local, err := readOptional(o.Future(), name)
		builtin, builtinErr := readOptional(o.BuiltIn, name)
		if err := errors.Join(err, builtinErr); err != nil {
			return err
		}
		if local == nil && builtin != nil {
			digests[fix] = textDigest(builtin)
			if err := o.Stage(name, builtin); err != nil {
				return err
			}
		}
	}
	return nil
}

// TookBranch notes that a branch starts with the built-in settings, lock and omissions.
func (r *Record) TookBranch(builtin *series.Branch) (err error) {
	delete(r.Branches, builtin.Name)
	b := r.branch(builtin.Name)
	for fix, why := range builtin.Omitted {
		b.Omitted[fix] = omissionDigest(why)
	}
	b.Build, err = buildDigest(builtin)
	return err
}

// Untouched reports whether a branch's patch is as it was taken, and the built-in one has not changed.
func (r *Record) Untouched(branch string, local, builtin *series.Entry) bool {
	b := r.Branches[branch]
	return b != nil && builtin != nil && b.Patches[local.Fix] == patchDigest(local) && patchDigest(local) == patchDigest(builtin)
}

// Unedited reports whether a branch's patch is kubequilt's: as it was taken, or as a built-in branch has it now.
func (r *Record) Unedited(branch string, local *series.Entry, builtin []*series.Branch) bool {
	own, b := patchDigest(local), r.Branches[branch]
	return b != nil && b.Patches[local.Fix] == own ||
		slices.ContainsFunc(builtin, func(b *series.Branch) bool { return patchDigest(b.Entry(local.Fix)) == own })
}

func digest(parts ...string) string { return cache.Key(parts...)[:digestLength] }

// textDigest ignores what an editor or a checkout on Windows does to a file.
func textDigest(data []byte) string { return digest(strings.TrimRight(textfile.Clean(data), "\n")) }

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\d.*$`)

// patchDigest also ignores line numbers, which move when earlier patches change.
func patchDigest(e *series.Entry) string {
	if e == nil {
		return ""
	}
	return textDigest([]byte(hunkHeader.ReplaceAllString(textfile.Clean(e.Raw), "@@")))
}

func omissionDigest(why series.Omission) string {
	if why.Status == "" {
		return ""
	}
	return digest(string(why.Status), strings.Join(strings.Fields(why.Reason), " "))
}

func buildDigest(b *series.Branch) (string, error) {
	lock, err := b.Lock()
	return digest(repo.Settings(b.Config, repo.ForUpdate), string(lock.Mod), string(lock.Sum)), err
}
