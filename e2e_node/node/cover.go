package node

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Cover hides a file of the kernel behind a plain one with this text, in the
// node's mount namespace. Reset does not undo that: the caller must uncover it.
func (n *Node) Cover(path, text string) (uncover func() error) {
	n.Must(n.Isolated())
	plain := filepath.Join("/run", strings.ReplaceAll(path, "/", "-"))
	n.Must(os.WriteFile(plain, []byte(text), 0o644))
	n.Must(unix.Mount(plain, path, "", unix.MS_BIND, ""))
	return func() error { return unix.Unmount(path, unix.MNT_DETACH) }
}
