package series

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// State says whether an upstream release has a defect.
type State string

// The states. A Range can have any of them except StateUnknown.
const (
	StateAffected    State = "affected"
	StateFixed       State = "fixed"
	StateNotAffected State = "not-affected"
	StateUnknown     State = "unknown"
)

// Evidence says how a release's state is known.
type Evidence string

// The kinds of evidence, strongest first.
const (
	Run      Evidence = "run"      // the fix's proof ran on that release
	Read     Evidence = "read"     // that release's source was read
	Inferred Evidence = "inferred" // from other releases, or from upstream's threads and changelogs
)

// Range is consecutive upstream releases that are alike for one defect.
type Range struct {
	From string `yaml:"from"`
	// To is the last release, or a minor such as v1.30 for all of its releases.
	To     string   `yaml:"to"`
	Status State    `yaml:"status"`
	Reason string   `yaml:"reason"`
	Run    []string `yaml:"run"`
	Read   []string `yaml:"read"`
}

// Ranges are what is known about one defect, oldest release first.
type Ranges []Range

// Finding is the state of one release.
type Finding struct {
	Status   State    `json:"status"`
	Evidence Evidence `json:"evidence,omitempty"`
	Reason   string   `json:"reason"`
}

// RangesFile is the place of a fix's ranges in a repository.
func RangesFile(fix string) string { return "patches/" + fix + "/releases.yaml" }

// Ranges reads a fix's ranges. A fix need not have any.
func (r *Repo) Ranges(fix string) (Ranges, error) {
	data, err := r.read(RangesFile(fix), MaxListSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var ranges Ranges
	if err = decodeStrictly(data, &ranges); err == nil {
		err = ranges.validate()
	}
	if err != nil {
		return nil, fault.BadInput("%s: %w", RangesFile(fix), err)
	}
	return ranges, nil
}

func (ranges Ranges) validate() error {
	for i, r := range ranges {
		err := r.validate()
		if err == nil && i > 0 && ranges[i-1].reaches(r.From) {
			err = fmt.Errorf("it starts at %s, and the range above it ends at %s; list the ranges oldest first, with no overlap", r.From, ranges[i-1].To)
		}
		if err != nil {
			return fmt.Errorf("range %d: %w", i+1, err)
		}
	}
	return nil
}

func (r Range) validate() error {
	switch {
	case !source.IsVersion(r.From):
		return fmt.Errorf("from is %q; want a release such as v1.30.0", r.From)
	case !source.IsVersion(r.To) && !source.IsVersion(r.To+".0"):
		return fmt.Errorf("to is %q; want a release such as v1.30.14, or a minor such as v1.30", r.To)
	case !r.reaches(r.From):
		return fmt.Errorf("it ends at %s, before it starts at %s", r.To, r.From)
	case !slices.Contains([]State{StateAffected, StateFixed, StateNotAffected}, r.Status):
		return fmt.Errorf("status is %q; want %s, %s or %s", r.Status, StateAffected, StateFixed, StateNotAffected)
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("the reason is missing")
	}
	for _, version := range slices.Concat(r.Run, r.Read) {
		if !source.IsVersion(version) || !r.has(version) {
			return fmt.Errorf("run or read has %q, which is not a release from %s to %s", version, r.From, r.To)
		}
	}
	return nil
}

// reaches reports whether the range ends at version or later.
func (r Range) reaches(version string) bool {
	if r.To == semver.MajorMinor(r.To) {
		version = semver.MajorMinor(version)
	}
	return semver.Compare(version, r.To) <= 0
}

func (r Range) has(version string) bool {
	return semver.Compare(r.From, version) <= 0 && r.reaches(version)
}

// At returns the state of a release such as v1.30.14.
func (ranges Ranges) At(version string) Finding {
	i := slices.IndexFunc(ranges, func(r Range) bool { return r.has(version) })
	switch {
	case len(ranges) == 0:
		return Finding{Status: StateUnknown, Reason: "The fix records no releases."}
	case i < 0:
		return Finding{Status: StateUnknown, Reason: "No recorded range has this release."}
	}
	r := ranges[i]
	found := Finding{Status: r.Status, Evidence: Inferred, Reason: strings.Join(strings.Fields(r.Reason), " ")}
	if slices.Contains(r.Run, version) {
		found.Evidence = Run
	} else if slices.Contains(r.Read, version) {
		found.Evidence = Read
	}
	return found
}

// Omission is what branch.yaml should say if the release does not need the fix. ok is false if it may need it.
func (f Finding) Omission() (why Omission, ok bool) {
	switch f.Status {
	case StateFixed:
		return Omission{Status: Upstream, Reason: f.Reason}, true
	case StateNotAffected:
		return Omission{Status: NotAffected, Reason: f.Reason}, true
	default:
		return Omission{}, false
	}
}
