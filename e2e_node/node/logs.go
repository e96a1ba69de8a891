package node

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

const logDir = "/var/log/node"

func logPath(name string) string { return filepath.Join(logDir, name+".log") }

// HarnessLog opens the log for the harness's own output, which KeepLogs keeps too.
func HarnessLog() (*os.File, error) {
	if err := makeDirs(logDir); err != nil {
		return nil, err
	}
	return os.OpenFile(logPath("harness"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
}

func clearLogs() error {
	entries, err := os.ReadDir(logDir)
	for _, entry := range entries {
		err = errors.Join(err, os.Truncate(filepath.Join(logDir, entry.Name()), 0))
	}
	return err
}

// KeepLogs copies the logs since the last Reset, with the pods and events, into
// a new directory of Run.LogDir, and returns its path on the host. The files
// get the owner of Run.LogDir.
func (n *Node) KeepLogs(title string) (string, error) {
	var owner syscall.Stat_t
	if err := syscall.Stat(keptLogDir, &owner); err != nil {
		return "", fmt.Errorf("%s: %w", n.order.LogDir, err)
	}
	name, err := makeUniqueDir(keptLogDir, slug(title))
	if err != nil {
		return "", err
	}
	dir := filepath.Join(keptLogDir, name)
	err = os.CopyFS(dir, os.DirFS(logDir))
	if n.apiServer.alive() {
		err = errors.Join(err, n.keepObjects(dir))
	}
	return filepath.Join(n.order.LogDir, name), errors.Join(err, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, int(owner.Uid), int(owner.Gid)))
	}))
}

func (n *Node) keepObjects(dir string) (err error) {
	for _, resource := range []string{"pods", "events", "nodes"} {
		// The API server may be what failed, and the logs matter more.
		if data, apiErr := call(n.API.Get().Resource(resource).Param("pretty", "true").DoRaw); apiErr == nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, resource+".json"), data, 0o644))
		}
	}
	return err
}

func makeUniqueDir(parent, base string) (string, error) {
	for i, name := 2, base; ; i++ {
		if err := os.Mkdir(filepath.Join(parent, name), 0o755); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		name = fmt.Sprintf("%s-%d", base, i)
	}
}

var notSlug = regexp.MustCompile(`[^a-z0-9]+`)

func slug(title string) string {
	s := notSlug.ReplaceAllString(strings.ToLower(title), "-")
	if s = strings.Trim(s[:min(len(s), 80)], "-"); s == "" {
		return "spec"
	}
	return s
}
