package vm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// FilesDir is where a guest finds Config.Files, read-only.
const FilesDir = "/opt/kubequilt/bin"

// ScratchFile returns a file that has no name, so that nothing is left of it however this process ends.
func ScratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "kubequilt-vm-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// FindProgram also looks in the directories that only root has on PATH.
func FindProgram(name string) (string, error) {
	for _, candidate := range []string{name, "/usr/sbin/" + name, "/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}

// format returns a scratch file that a program has filled. The arguments call the file /dev/fd/3.
func format(ctx context.Context, program string, args ...string) (*os.File, error) {
	path, err := FindProgram(program)
	if err != nil {
		return nil, err
	}
	disk, err := ScratchFile()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.ExtraFiles = []*os.File{disk}
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w: %s", cmd, err, out), disk.Close())
	}
	return disk, nil
}

// rootDisk takes the guest's writes, so that the image stays as it is.
func rootDisk(ctx context.Context, image string) (*os.File, error) {
	return format(ctx, QEMUImg, "create", "-f", "qcow2", "-F", "qcow2", "-b", filepath.Join(image, DiskFile), "/dev/fd/3")
}

func filesDisk(ctx context.Context, files map[string]string) (*os.File, error) {
	dir, err := os.MkdirTemp("", "kubequilt-vm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, path := range files {
		if err := copyFile(path, filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	// The disk is sparse, so its size costs nothing.
	return format(ctx, Mke2fs, "-q", "-F", "-t", "ext4", "-O", "^has_journal", "-N", "1024", "-d", dir, "/dev/fd/3", "8G")
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(0o755), target.Close())
}
