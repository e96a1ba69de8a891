package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// kind is a directory of the cache. The cache may share its directory with the
// user's files, so an entry is only what has the name and the type of one.
type kind struct {
	name, holds string
	key         *regexp.Regexp
	files       bool // its entries are files, which their owner writes without Get
	// programs are too slow to make again just because an earlier version, which wrote no seal, made them.
	programs bool
}

var digestKey = regexp.MustCompile(`^[0-9a-f]{32}$`)

var kinds = []kind{
	{name: "binaries", holds: "kubelets, API servers and node suites", key: digestKey, programs: true},
	{name: "bundles", holds: "markers for bundles that were checked", key: digestKey},
	{name: "debian", holds: "the node's programs, unpacked", key: regexp.MustCompile(`^[a-z][a-z0-9.+-]*-[0-9a-f]{12}$`), programs: true},
	{name: "guests", holds: "images of the VM node", key: digestKey},
	{name: "images", holds: "container images for upstream's specs", key: digestKey},
	{name: "locks", holds: "dependencies of patched builds", key: digestKey},
	{name: "releases", holds: "indexes of upstream's modules", key: regexp.MustCompile(`^v\d+\.\d+\.\d+\S*\.index$`), files: true},
	{name: "sources", holds: "source tarballs, unpacked", key: regexp.MustCompile(`^[0-9a-f]{64}$`)},
	{name: "tests", holds: "compiled unit tests", key: digestKey, programs: true},
	{name: "trees", holds: "stock source trees", key: digestKey},
	{name: "types", holds: "type-checked packages", key: digestKey, files: true},
}

// Entry is one cached thing, or the unfinished start of one.
type Entry struct {
	Kind    string    `json:"kind"`
	Name    string    `json:"name"`
	Bytes   int64     `json:"bytes"`
	LastUse time.Time `json:"lastUse"`
}

// Total sums up the entries of a kind.
type Total struct {
	Kind    string    `json:"kind"`
	Holds   string    `json:"holds"`
	Entries int       `json:"entries"`
	Bytes   int64     `json:"bytes"`
	LastUse time.Time `json:"lastUse"`
}

// Usage is what a cache keeps.
type Usage struct {
	Dir     string  `json:"dir"`
	Entries int     `json:"entries"`
	Bytes   int64   `json:"bytes"`
	Kinds   []Total `json:"kinds"`
}

// Usage measures the cache. That does not count as using an entry.
func (c Cache) Usage() (Usage, error) {
	var entries []Entry
	for _, k := range kinds {
		names, err := c.names(k)
		if err != nil {
			return Usage{}, err
		}
		for _, name := range names {
			if e, ok := c.entry(k, name); ok {
				e.Bytes = size(c.path(e))
				entries = append(entries, e)
			}
		}
	}
	return c.Sum(entries), nil
}

// Sum adds entries up by kind.
func (c Cache) Sum(entries []Entry) Usage {
	usage := Usage{Dir: c.Dir, Kinds: []Total{}}
	for _, k := range kinds {
		total := Total{Kind: k.name, Holds: k.holds}
		for _, e := range entries {
			if e.Kind != k.name {
				continue
			}
			total.Entries++
			total.Bytes += e.Bytes
			if e.LastUse.After(total.LastUse) {
				total.LastUse = e.LastUse
			}
		}
		if total.Entries > 0 {
			usage.Kinds = append(usage.Kinds, total)
			usage.Entries += total.Entries
			usage.Bytes += total.Bytes
		}
	}
	return usage
}

// names lists a kind's directory, unless that is a link.
func (c Cache) names(k kind) ([]string, error) {
	dir := filepath.Join(c.Dir, k.name)
	info, err := os.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	children, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.HostLacks("cannot read the cache (%w); set %s to a directory of yours", err, EnvDir)
	}
	names := make([]string, len(children))
	for i, child := range children {
		names[i] = child.Name()
	}
	return names, nil
}

// entry describes name if it is a cache entry. It does not fill in the size.
func (c Cache) entry(k kind, name string) (Entry, bool) {
	e, key, wantType := Entry{Kind: k.name, Name: name}, strings.TrimSuffix(name, stagedSuffix), fs.ModeDir
	if k.files {
		key, wantType = name, 0
	}
	info, err := os.Lstat(c.path(e))
	if err != nil || info.Mode().Type() != wantType || !k.key.MatchString(key) {
		return e, false
	}
	e.LastUse = info.ModTime().UTC().Truncate(time.Second)
	return e, true
}

func (c Cache) path(e Entry) string { return filepath.Join(c.Dir, e.Kind, e.Name) }

// size leaves out what another run removes meanwhile.
func size(path string) (bytes int64) {
	_ = filepath.WalkDir(path, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if info, err := d.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
