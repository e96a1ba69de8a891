package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// mountEntry is a line of /proc/self/mountinfo.
type mountEntry struct {
	root, point, fstype string
	options             []string // of the superblock
}

var unescapeMount = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

func parseMounts(mountinfo string) []mountEntry {
	var mounts []mountEntry
	for line := range strings.Lines(mountinfo) {
		before, after, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " - ")
		head, tail := strings.Split(before, " "), strings.Split(after, " ")
		if len(head) >= 5 && len(tail) >= 3 {
			mounts = append(mounts, mountEntry{
				root: unescapeMount.Replace(head[3]), point: unescapeMount.Replace(head[4]),
				fstype: tail[0], options: strings.Split(tail[2], ","),
			})
		}
	}
	return mounts
}

func readMounts() ([]mountEntry, error) {
	data, err := os.ReadFile("/proc/self/mountinfo")
	return parseMounts(string(data)), err
}

// Unmount detaches every mount below dir. It is for the guest alone.
func Unmount(dir string) error {
	if err := Verify(); err != nil {
		return err
	}
	return Detach(dir)
}

// Detach is Unmount for a caller that has made sure by other means that it is not on the host.
func Detach(dir string) error {
	mounts, err := readMounts()
	if err != nil {
		return err
	}
	for _, m := range slices.Backward(mounts) {
		if !strings.HasPrefix(m.point, dir+"/") {
			continue
		}
		// A mount may have gone with a peer or a parent.
		err := unix.Unmount(m.point, unix.MNT_DETACH)
		if err != nil && !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("unmounting %s: %w", m.point, err)
		}
	}
	return nil
}
