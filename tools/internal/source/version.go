package source

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// versionPattern leaves out what a fork adds to the release's name, as in v1.30.2+build1.
const versionPattern = `1\.\d+\.\d+(?:-(?:alpha|beta|rc)\.\d+)?`

var (
	tagName        = regexp.MustCompile(`(?m)^v(` + versionPattern + `)`)
	exportedTag    = regexp.MustCompile(`tag: v(` + versionPattern + `)`)
	directoryName  = regexp.MustCompile(`(?i)(?:kubernetes|kubelet|k8s)[-_@]v?(` + versionPattern + `)`)
	changelogName  = regexp.MustCompile(`^CHANGELOG-1\.(\d+)\.md$`)
	changelogEntry = regexp.MustCompile(`(?m)^\x{feff}?# v(` + versionPattern + `)`)
	// opensNext matches the tag that upstream puts on or just after a release, to start work on the next one.
	opensNext = regexp.MustCompile(`^(v1\.\d+\.[1-9]\d*)-(?:beta|rc)\.0$`)
)

// claim is what one part of a tree says about the tree's version.
type claim struct {
	says string // completes "it is ..."
	fits func(version string) bool
	// settles marks a claim about this exact commit, which outweighs the claims that follow.
	settles bool
}

// CheckVersion refuses a tree that shows evidence of being another version.
func (l *Local) CheckVersion(version string) error {
	for _, c := range l.claims {
		if !c.fits(version) {
			return fault.BadInput("--source %s is %s, but the branch's base is %s\n"+
				"Use a source of %s, or move the branch with `kubequilt rebase`", l.Path, c.says, version, version)
		}
		if c.settles {
			break
		}
	}
	return nil
}

// readClaims lists the claims, strongest first. A file that cannot be read claims nothing.
func (l *Local) readClaims(ctx context.Context, find TagFinder) []claim {
	var claims []claim
	add := func(versions []string, where string, settles bool) {
		if len(versions) > 0 {
			claims = append(claims, claim{fmt.Sprintf("%s (by %s)", versions[0], where), func(v string) bool { return slices.Contains(versions, v) }, settles})
		}
	}
	script, _ := l.ReadFile("hack/lib/version.sh")
	for line := range strings.Lines(string(script)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") { // a comment there has an example
			add(tagged(exportedTag, line), "hack/lib/version.sh", true)
		}
	}
	logged, changelog := l.changelog()
	// A fork may have merged a release without its tag.
	if tags, atHead := l.nearestTags(ctx, find); atHead || len(tags) > 0 && semver.Compare(tags[0], logged) >= 0 {
		add(tags, "its git tags", atHead)
	}
	add(versionsIn(directoryName, l.name), "the name "+l.name, false)
	add(l.stagingVersion(), "the k8s.io/api of its go.mod", false)
	if changelog != nil {
		claims = append(claims, *changelog)
	}
	return claims
}

func versionsIn(pattern *regexp.Regexp, text string) []string {
	var versions []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		versions = append(versions, "v"+match[1])
	}
	return versions
}

// tagged lists the releases that the tags in text stand for.
func tagged(pattern *regexp.Regexp, text string) []string {
	var versions []string
	for _, tag := range versionsIn(pattern, text) {
		if match := opensNext.FindStringSubmatch(tag); match != nil {
			versions = append(versions, addToPatch(match[1], -1))
		}
		versions = append(versions, tag)
	}
	return versions
}

// addToPatch adds to the patch number of a version such as v1.30.2.
func addToPatch(version string, n int) string {
	minor := semver.MajorMinor(version)
	patch, _ := strconv.Atoi(strings.TrimPrefix(version, minor+".")) // the patterns let only digits through
	return fmt.Sprintf("%s.%d", minor, patch+n)
}

// TagFinder lists the tags of the closest commit of a checkout that has one matching a pattern.
type TagFinder func(ctx context.Context, dir string, patterns ...string) (tags []string, atHead bool)

func (l *Local) nearestTags(ctx context.Context, find TagFinder) (versions []string, atHead bool) {
	if l.Kind != Checkout {
		return nil, false
	}
	// Kubernetes has had a go.mod since 1.15, so a lower tag is a fork's own numbering.
	tags, atHead := find(ctx, l.dir, "v1.1[5-9].[0-9]*", "v1.[2-9][0-9].[0-9]*")
	return tagged(tagName, strings.Join(tags, "\n")), atHead
}

// stagingVersion reads a go.mod that takes the staging modules as they were published.
func (l *Local) stagingVersion() []string {
	for _, r := range l.goMod.Replace {
		if version := "v1" + strings.TrimPrefix(r.New.Version, "v0"); r.New.Path == "k8s.io/api" && IsVersion(version) && version != "v1.0.0" {
			return []string{version}
		}
	}
	return nil
}

// changelog gives the last release in the newest changelog. A release's entry
// is committed after its tag, so the tree is that release or the next.
func (l *Local) changelog() (last string, _ *claim) {
	newest := -1
	entries, _ := l.ReadDir("CHANGELOG")
	for _, entry := range entries {
		if match := changelogName.FindStringSubmatch(entry.Name()); match != nil {
			minor, _ := strconv.Atoi(match[1]) // digits
			newest = max(newest, minor)
		}
	}
	if newest < 0 {
		return "", nil
	}
	minor, name := fmt.Sprintf("v1.%d", newest), fmt.Sprintf("CHANGELOG/CHANGELOG-1.%d.md", newest)
	text, _ := l.ReadFile(name)
	logged := slices.DeleteFunc(versionsIn(changelogEntry, string(text)), func(v string) bool { return semver.MajorMinor(v) != minor })
	if len(logged) == 0 {
		return "", &claim{says: fmt.Sprintf("%s (by %s)", minor, name), fits: func(v string) bool { return semver.MajorMinor(v) == minor }}
	}
	last = slices.MaxFunc(logged, semver.Compare)
	next := strings.TrimSuffix(last, semver.Prerelease(last))
	if next == last {
		next = addToPatch(last, 1)
	}
	return last, &claim{
		says: fmt.Sprintf("%s or %s (by %s)", last, next, name),
		fits: func(v string) bool { return semver.Compare(last, v) <= 0 && semver.Compare(v, next) <= 0 },
	}
}
