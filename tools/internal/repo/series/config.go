package series

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// Config is a branch.yaml.
type Config struct {
	Base string `yaml:"base"`
	Hash string `yaml:"hash"`
	// Released is the base's date, which the kubelet reports as its build date.
	Released time.Time                     `yaml:"released,omitempty"`
	Revision int                           `yaml:"revision"`
	Build    BuildSettings                 `yaml:"build"`
	Needs    Needs                         `yaml:"needs,omitempty"`
	Packages map[Component]PackageSettings `yaml:"packages,omitempty"`
	Omitted  map[string]Omission           `yaml:"omitted,omitempty"`
}

// BuildSettings say how a branch's kubelet is compiled.
type BuildSettings struct {
	// Go pins the toolchain, such as go1.26.8. If it is empty, the machine's Go is used.
	Go   string   `yaml:"go,omitempty"`
	Cgo  bool     `yaml:"cgo"`
	Tags []string `yaml:"tags,flow"`
	// TestTags replace Tags for the unit tests of a package, where upstream's tests do not compile with Tags.
	TestTags map[string][]string `yaml:"testTags,omitempty"`
	// VersionSuffix is the word after the + of a patched kubelet's version.
	VersionSuffix string `yaml:"versionSuffix,omitempty"`
	// BareVersion makes patched binaries report the base's version, for tools that compare versions as text.
	BareVersion bool `yaml:"bareVersion,omitempty"`
	// Deviations are the ways in which the build differs from upstream's.
	Deviations []string `yaml:"deviations,omitempty"`
}

// TagsForTests are the build tags of the unit tests of the package in dir.
func (s BuildSettings) TagsForTests(dir string) []string {
	if tags, ok := s.TestTags[dir]; ok {
		return tags
	}
	return s.Tags
}

// Needs are what a host must have to run the branch's kubelet.
type Needs struct {
	Cgroup string `yaml:"cgroup,omitempty"` // CgroupV1, or empty for any
	CRI    string `yaml:"cri,omitempty"`    // CRIv1alpha2, or empty for v1
}

// The needs that a branch can have.
const (
	CgroupV1    = "v1"
	CRIv1alpha2 = "v1alpha2"
)

// Status says whether a branch carries a fix, and if not, why.
type Status string

// The statuses. An Omission can have any of them except Carried and Unexplained.
const (
	Carried       Status = "carried"
	Upstream      Status = "upstream"
	NotAffected   Status = "not-affected"
	NotReproduced Status = "not-reproduced"
	Affected      Status = "affected"
	Unexplained   Status = "unexplained"
)

// Omission says why a branch does not carry a fix.
type Omission struct {
	Status Status `yaml:"status"`
	Reason string `yaml:"reason"`
}

var (
	moduleHash   = regexp.MustCompile(`^h1:[A-Za-z0-9+/]{43}=$`)
	goRelease    = regexp.MustCompile(`^go1\.\d+(\.|rc)\d+$`)
	buildTag     = regexp.MustCompile(`^[\w.]+$`)
	suffixWords  = regexp.MustCompile(`^[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*$`)
	unknownField = regexp.MustCompile(`field (\S+) not found in type \S+`)
)

func parseConfig(branch string, data []byte) (Config, error) {
	c := Config{Revision: 1}
	if err := decodeStrictly(data, &c); err != nil {
		return c, err
	}
	return c, c.validate(branch)
}

func decodeStrictly(data []byte, into any) error {
	decoder := yaml.NewDecoder(strings.NewReader(textfile.Clean(data)))
	decoder.KnownFields(true) // a misspelt setting must not pass for a default
	if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
		return errors.New(unknownField.ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "unknown setting $1"))
	}
	var rest any
	if err := decoder.Decode(&rest); rest != nil || err != nil && !errors.Is(err, io.EOF) {
		return errors.New("a second document follows the settings, and would be ignored; take out the --- above it")
	}
	return nil
}

func (c Config) validate(branch string) error {
	switch {
	case !source.IsVersion(c.Base) || BranchOf(c.Base) != branch:
		return fmt.Errorf("base is %q; want a release such as v%s.0", c.Base, branch)
	case !moduleHash.MatchString(c.Hash):
		return fmt.Errorf("hash is %q; want the Sum that `go mod download -json %s@%s` prints", c.Hash, source.Module, c.Base)
	case c.Revision < 1:
		return fmt.Errorf("revision is %d; want 1 or more", c.Revision)
	case c.Build.Go != "" && !goRelease.MatchString(c.Build.Go):
		return fmt.Errorf("build.go is %q; want a Go release such as go1.26.8", c.Build.Go)
	case c.Build.VersionSuffix != "" && !suffixWords.MatchString(c.Build.VersionSuffix):
		return fmt.Errorf("build.versionSuffix is %q; want letters, digits, hyphens and dots", c.Build.VersionSuffix)
	case c.Needs.Cgroup != "" && c.Needs.Cgroup != CgroupV1:
		return fmt.Errorf("needs.cgroup is %q; want %s or nothing", c.Needs.Cgroup, CgroupV1)
	case c.Needs.CRI != "" && c.Needs.CRI != CRIv1alpha2:
		return fmt.Errorf("needs.cri is %q; want %s or nothing", c.Needs.CRI, CRIv1alpha2)
	}
	for _, tag := range slices.Concat(append(slices.Collect(maps.Values(c.Build.TestTags)), c.Build.Tags)...) {
		if !buildTag.MatchString(tag) {
			return fmt.Errorf("build.tags has %q, which is not a valid Go build tag", tag)
		}
	}
	for _, fix := range slices.Sorted(maps.Keys(c.Omitted)) {
		if err := c.Omitted[fix].Validate(); err != nil {
			return fmt.Errorf("omitted.%s: %w", fix, err)
		}
	}
	return validatePackages(c.Packages)
}

// Validate refuses an omission with an unknown status or no reason.
func (o Omission) Validate() error {
	if !slices.Contains([]Status{Upstream, NotAffected, NotReproduced, Affected}, o.Status) {
		return fmt.Errorf("status is %q; want %s, %s, %s or %s", o.Status, Upstream, NotAffected, NotReproduced, Affected)
	}
	if strings.TrimSpace(o.Reason) == "" {
		return errors.New("the reason is missing")
	}
	return nil
}
