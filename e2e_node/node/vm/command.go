package vm

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Command is a shell script that runs as root in the guest, and stops at its first failure.
type Command struct {
	Script string
	// Args are the script's $1 and up. They stay text, whatever they hold.
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer
}

func (c Command) line() string {
	words := slices.Concat([]string{c.Script, "sh"}, c.Args)
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return "exec sh -ec " + strings.Join(words, " ")
}

// Run runs a command to its end. An error quotes the end of its stderr.
func (g *Guest) Run(c Command) error {
	if err := g.Lost(); err != nil {
		return err
	}
	session, err := g.client.NewSession()
	if err != nil {
		return g.explain(err)
	}
	defer func() { _ = session.Close() }()
	var stderr bytes.Buffer
	session.Stdin, session.Stdout, session.Stderr = c.Stdin, c.Stdout, &stderr
	err = session.Run(c.line())
	if exit, ok := errors.AsType[*ssh.ExitError](err); ok {
		return fmt.Errorf("a command in the guest ended with status %d: %s", exit.ExitStatus(),
			bytes.TrimSpace(stderr.Bytes()[max(0, stderr.Len()-16<<10):]))
	} else if err != nil {
		return g.explain(err)
	}
	return nil
}

// Output runs a script and returns what it prints.
func (g *Guest) Output(script string, args ...string) (string, error) {
	var stdout strings.Builder
	err := g.Run(Command{Script: script, Args: args, Stdout: &stdout})
	return stdout.String(), err
}

// WriteFile writes a file of the guest, and makes its directory.
func (g *Guest) WriteFile(path, text string) error {
	return g.Run(Command{Script: `mkdir -p "${1%/*}"; cat >"$1"`, Args: []string{path}, Stdin: strings.NewReader(text)})
}

// Dial connects to a "tcp" or "unix" socket of the guest.
func (g *Guest) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return g.client.DialContext(ctx, network, address)
}

// Take moves the regular files below a directory of the guest into one of the host.
func (g *Guest) Take(guestDir, hostDir string) error {
	var archive bytes.Buffer
	// The directories stay, so that their names are not used again. tar exits 1 if a log grows while it is read.
	const script = `[ -d "$1" ] || exit 0; cd "$1"; find . -type f -print0 | tar --null -T - --remove-files -cf - || [ $? = 1 ]`
	if err := g.Run(Command{Script: script, Args: []string{guestDir}, Stdout: &archive}); err != nil {
		return err
	}
	return unpack(tar.NewReader(&archive), hostDir)
}

func unpack(archive *tar.Reader, dir string) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(header.Name) {
			continue
		}
		path := filepath.Join(dir, header.Name)
		data, err := io.ReadAll(archive)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
			return err
		}
	}
}
