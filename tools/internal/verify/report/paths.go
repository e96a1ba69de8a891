package report

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// hider shortens the paths of the machine that ran a verify to their last element.
type hider struct{ dirs []string }

// personal lists the directories that hold homes, scratch space and CI workspaces.
var personal = []string{"/home", "/Users", "/root", "/tmp", "/var/tmp", "/builds", "/__w"}

// system lists directories that are the same on every node. A path in one helps to explain a failure and reveals
// nothing about the machine.
var system = []string{"/proc", "/sys", "/dev", "/etc", "/run", "/var/lib/kubelet"}

var absolutePath = regexp.MustCompile(`(?:^|file://|\\[nt]|[\s"'=:(\[,` + "`" + `])/[^\s"'\\:,;()\[\]<>` + "`" + `]+`)

func newHider(r *Result, private []string) hider {
	home, _ := os.UserHomeDir() // without one there is none to hide
	dirs := slices.Concat(personal, private, []string{r.Dir, home, os.TempDir()})
	if r.Source != nil {
		dirs = append(dirs, r.Source.Path)
	}
	for _, t := range r.Tests() {
		for _, run := range t.Runs {
			origin, _ := splitLogPath(run.Logs)
			dirs = append(dirs, strings.TrimSuffix(origin, "/_output/"+r.Branch))
		}
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return len(dir) < 2 || !path.IsAbs(dir) })
	slices.Sort(dirs)
	return hider{slices.Compact(dirs)}
}

// log hides the directories that are known to be the machine's.
func (h hider) log(text string) string {
	for _, dir := range h.dirs {
		if absolutePath.FindString(dir) != dir { // such as one with a space
			text = strings.ReplaceAll(text, dir, "…")
		}
	}
	return shorten(strings.ToValidUTF8(text, "\uFFFD"), func(p string) bool { return under(p, h.dirs) })
}

// failure hides every path outside the system directories, because the tool's own errors can name any directory.
func (h hider) failure(text string) string {
	return shorten(h.log(text), func(p string) bool { return strings.Count(p, "/") > 1 && !under(p, system) })
}

func under(p string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return p == dir || strings.HasPrefix(p, dir+"/") })
}

func shorten(text string, hide func(string) bool) string {
	return absolutePath.ReplaceAllStringFunc(text, func(match string) string {
		match, isURL := strings.CutPrefix(match, "file://")
		scheme, i := "", strings.IndexByte(match, '/')
		if isURL {
			scheme = "file://"
		}
		p := match[i:]
		if strings.HasPrefix(p, "///") { // of unix:///path
			p = p[2:]
		}
		if strings.HasPrefix(p, "//") || !hide(p) {
			return scheme + match
		}
		return scheme + match[:i] + "…/" + path.Base(p)
	})
}
