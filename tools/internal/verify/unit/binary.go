// Package unit runs the Go tests of a kubelet's packages.
package unit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

const (
	nobody      = 65534
	testTimeout = "10m"
)

// workspace is a throwaway copy of a tree, in which tests may write.
type workspace struct {
	dir   string
	user  *syscall.Credential
	goEnv []string
}

// newWorkspace writes the part of tree below sub. If the caller is root, tests run as the user "nobody":
// upstream's tests use paths such as /var/lib/kubelet, which may belong to a live kubelet.
func (r Runner) newWorkspace(tree *patch.Tree, sub string) (*workspace, error) {
	dir, err := os.MkdirTemp(tempDir(), "") // short, since tests put sockets below it
	if err != nil {
		return nil, err
	}
	w := &workspace{dir: dir, goEnv: r.Builder.GoEnv}
	if os.Geteuid() == 0 {
		w.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	if err = os.Mkdir(w.source(), 0o755); err == nil {
		err = w.add(tree, sub)
	}
	if err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

func (w *workspace) add(tree *patch.Tree, sub string) error {
	if err := tree.WriteDir(w.source(), sub); err != nil || w.user == nil {
		return err
	}
	return safefile.Chown(w.dir, nobody, nobody)
}

// tempDir is TMPDIR, unless that is private to root, so that the user "nobody" could not enter it.
func tempDir() string {
	for dir := os.TempDir(); os.Geteuid() == 0 && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 {
			return "/tmp"
		}
	}
	return os.TempDir()
}

func (w *workspace) source() string { return filepath.Join(w.dir, "kubernetes") }

func (w *workspace) remove() { _ = os.RemoveAll(w.dir) } // a leftover in the temp directory fails no test

// testRun is what one run of a test binary printed.
type testRun struct {
	output string
	failed bool
	tests  []*testResult // the top-level ones, as they started
}

type testResult struct {
	name string
	// action is pass, fail or skip, or empty if the binary died in this test.
	action  string
	output  string
	seconds float64
}

// run runs a test binary in its package's directory.
func (w *workspace) run(ctx context.Context, binary, dir string, flags ...string) (testRun, error) {
	local := filepath.Join(w.dir, filepath.Base(binary)) // the user "nobody" may have no access to the cache
	if err := safefile.Copy(binary, local); err != nil {
		return testRun{}, err
	}
	var output bytes.Buffer
	cmd := proc.Cmd{
		Args: append([]string{local, "-test.v=test2json", "-test.paniconexit0", "-test.timeout=" + testTimeout}, flags...),
		Dir:  filepath.Join(w.source(), dir), Env: []string{"TMPDIR=" + w.dir, "HOME=" + w.dir},
		Stdout: &output, Stderr: &output, Attributes: &syscall.SysProcAttr{Credential: w.user},
	}
	err := withoutNetwork(func() error {
		_, err := cmd.Run(ctx)
		return err
	})
	if err != nil && (ctx.Err() != nil || output.Len() == 0) {
		return testRun{}, err
	}
	run := testRun{failed: err != nil}
	events, err := proc.Cmd{Args: []string{"go", "tool", "test2json", "-t"}, Dir: "/", Env: w.goEnv, Stdin: &output}.Run(ctx)
	if err != nil {
		return run, err
	}
	return run, run.read(events)
}

func (r *testRun) read(events []byte) error {
	var all strings.Builder
	byName, outputs := map[string]*testResult{}, map[string]*strings.Builder{}
	for decoder := json.NewDecoder(bytes.NewReader(events)); ; {
		var event struct {
			Action, Test, Output string
			Elapsed              float64
		}
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		all.WriteString(event.Output)
		name, _, isSubtest := strings.Cut(event.Test, "/")
		if name == "" {
			continue
		}
		if byName[name] == nil {
			byName[name], outputs[name] = &testResult{name: name}, &strings.Builder{}
			r.tests = append(r.tests, byName[name])
		}
		outputs[name].WriteString(event.Output)
		if !isSubtest && (event.Action == "pass" || event.Action == "fail" || event.Action == "skip") {
			byName[name].action, byName[name].seconds = event.Action, event.Elapsed
		}
	}
	for _, test := range r.tests {
		test.output = outputs[test.name].String()
	}
	r.output = all.String()
	return nil
}
