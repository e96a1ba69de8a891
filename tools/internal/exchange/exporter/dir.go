package exporter

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// manifest lists what an export wrote, as sha256sum does. It tells the next
// export which files it may replace or remove.
const manifest = ".exported-by-kubequilt"

// maxExportSize bounds what is read to recognise an earlier export.
const maxExportSize = 1 << 30

type file struct{ name, text string }

// writeDir puts files in dir in place of an earlier export. It removes no other
// file, and replaces one only if it was imported or force is set.
func writeDir(dir string, files []file, imported map[string]bool, force bool) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fault.BadInput("%s is not a directory; this format needs one for --out", dir)
	}
	earlier, err := readManifest(dir)
	if err != nil {
		return fault.BadInput("%s: %w", dir, err)
	}
	var changes []safefile.Change
	var foreign []string
	var list strings.Builder
	for _, f := range files {
		path, want := filepath.Join(dir, f.name), digest(f.text)
		switch known, err := hasDigest(path, want, earlier[f.name], digest("")); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return fault.BadInput("%w", err)
		case !known && !imported[f.name]:
			foreign = append(foreign, f.name)
		}
		changes = append(changes, safefile.Change{Path: path, Data: append([]byte{}, f.text...)})
		fmt.Fprintf(&list, "%s  %s\n", want, f.name)
		delete(earlier, f.name)
	}
	if len(foreign) > 0 && !force {
		return fault.BadInput("%s has files that no export wrote, or that were changed since: %s\n"+
			"Name another directory, or replace them with --force. To keep what they hold, run `kubequilt import` on them first",
			dir, strings.Join(foreign, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		if known, err := hasDigest(filepath.Join(dir, name), earlier[name]); err == nil && known {
			changes = append(changes, safefile.Change{Path: filepath.Join(dir, name)})
		}
	}
	return safefile.Commit(append(changes, safefile.Change{Path: filepath.Join(dir, manifest), Data: []byte(list.String())}))
}

// readManifest returns digests by file name.
func readManifest(dir string) (map[string]string, error) {
	data, err := textfile.Read(os.DirFS(dir), manifest, series.MaxListSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	digests := map[string]string{}
	for line := range strings.Lines(textfile.Clean(data)) {
		if words := strings.Fields(line); len(words) == 2 && words[1] == filepath.Base(words[1]) {
			digests[words[1]] = words[0]
		}
	}
	return digests, nil
}

func digest(text string) string { return cache.Digest([]byte(text)) }

// hasDigest reports whether a file has one of the digests, as it is or with its CRLF line ends undone.
func hasDigest(path string, digests ...string) (bool, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return false, err
	}
	if !info.Mode().IsRegular() {
		return false, fmt.Errorf("%s is in the way, and is not a plain file; move it", path)
	}
	if info.Size() > maxExportSize {
		return false, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	return slices.Contains(digests, digest(string(data))) || slices.Contains(digests, digest(textfile.Clean(data))), nil
}
