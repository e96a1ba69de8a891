// Package build compiles kubelets and the other components, their tests and the node's programs.
package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

// patchedDir, in a build's scratch directory, has the files that differ from the base.
const patchedDir = "patched"

// Builder runs the Go toolchain and keeps what it makes.
type Builder struct {
	Cache cache.Cache
	Log   *progress.Log
	// GoEnv is added to the environment of each go command. It says where modules come from.
	GoEnv []string

	once   sync.Once
	env    map[string]string
	envErr error
	warned sync.Map // the bases whose Go version has had its warning
}

// goEnv is the toolchain's version and those of its settings that change a binary.
func (b *Builder) goEnv(ctx context.Context) (map[string]string, error) {
	b.once.Do(func() {
		var out []byte
		out, b.envErr = proc.Cmd{Dir: "/", Env: b.GoEnv, Args: []string{
			"go", "env", "-json", "GOVERSION", "GOAMD64", "GOARM64", "GOEXPERIMENT", "GOFIPS140", "CC", "CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_LDFLAGS",
		}}.Run(ctx)
		if b.envErr == nil {
			b.envErr = json.Unmarshal(out, &b.env)
		}
	})
	return b.env, b.envErr
}

// job is one run of `go build` or `go test -c`.
type job struct {
	stage  string   // for people
	kind   string   // of the cache entry
	output string   // the binary's name
	inputs string   // identifies the source
	args   []string // after "go", with no package
	pkg    string
	cgo    bool
	arch   string
	pin    string // a Go toolchain, in place of the machine's
	// prepare returns the module's directory and more flags. It may write to scratch.
	prepare func(scratch string) (dir string, flags []string, err error)
	// env, if set, returns more of the environment for the module in dir.
	env func(dir string) ([]string, error)
}

func (j job) environment(dir string) ([]string, error) {
	env := goEnvironment(j.cgo, j.arch)
	if j.env != nil {
		more, err := j.env(dir)
		if err != nil {
			return nil, err
		}
		env = append(env, more...)
	}
	if j.pin != "" {
		env = append(env, "GOTOOLCHAIN="+j.pin)
	}
	return env, nil
}

// compile returns the job's binary, from the cache if it is there.
func (b *Builder) compile(ctx context.Context, j job) (string, error) {
	env, err := b.goEnv(ctx)
	if err != nil {
		return "", err
	}
	key := cache.Key(j.inputs, fmt.Sprint(j.args, j.cgo, env), j.pkg, j.arch)
	dir, err := b.Cache.Get(ctx, j.kind, key, func(out string) error {
		if compiler := strings.Fields(env["CC"] + " gcc")[0]; j.cgo {
			if _, err := exec.LookPath(compiler); err != nil {
				return fault.HostLacks("this branch builds with cgo, and the C compiler %s is missing; run `kubequilt doctor --install`", compiler)
			}
		}
		return b.Log.Stage(j.stage, func() error { return b.run(ctx, j, out) })
	})
	return filepath.Join(dir, j.output), err
}

func (b *Builder) run(ctx context.Context, j job, out string) error {
	scratch := filepath.Join(out, "scratch")
	if err := os.Mkdir(scratch, 0o755); err != nil {
		return err
	}
	dir, flags, err := j.prepare(scratch)
	if err != nil {
		return err
	}
	env, err := j.environment(dir)
	if err != nil {
		return err
	}
	args := append(append([]string{"go"}, j.args...), flags...)
	// -trimpath lets every tree of a base share Go's cache.
	args = append(args, "-trimpath", "-buildvcs=false", "-o", filepath.Join(out, j.output), j.pkg)
	if err := b.goCommand(ctx, proc.Cmd{Args: args, Dir: dir, Env: env}); err != nil {
		return vendorFailure(err)
	}
	return os.RemoveAll(scratch)
}

// goEnvironment ignores the user's GOFLAGS and workspace, which would change the result.
func goEnvironment(cgo bool, arch string) []string {
	return []string{repo.CgoSetting(cgo), "GOOS=linux", "GOARCH=" + arch, "GOWORK=off", source.GoFlags("-mod=readonly")}
}

var (
	importPath       = regexp.MustCompile(`^[\w./~-]+$`)
	toolchainFailure = regexp.MustCompile(`go: download (go1\S+?)(?: for \S+)?: `)
	downloadFailure  = regexp.MustCompile(`dial tcp|module lookup disabled|: (403|404|410|50\d) |i/o timeout|TLS handshake`)
)

// goCommand runs go, and turns the lines that it prints as it works into progress.
func (b *Builder) goCommand(ctx context.Context, cmd proc.Cmd) error {
	var messages strings.Builder
	downloaded, compiled := 0, 0
	cmd.Env = slices.Concat(b.GoEnv, cmd.Env)
	listener := cmd.Stderr
	cmd.Stderr = &proc.LineWriter{Line: func(line string) {
		if listener != nil {
			_, _ = fmt.Fprintln(listener, line) // it is in memory
		}
		switch {
		case strings.HasPrefix(line, "go: downloading "):
			downloaded++
			b.Log.Detail("%d modules downloaded", downloaded)
		case importPath.MatchString(line):
			compiled++
			b.Log.Detail("%d packages compiled", compiled)
		default:
			messages.WriteString(line + "\n")
		}
	}}
	out, err := cmd.Run(ctx)
	if failure, ok := errors.AsType[*proc.Error](err); ok {
		failure.Output = messages.String() + string(out)
		if m := toolchainFailure.FindStringSubmatch(failure.Output); m != nil {
			return fault.HostLacks("cannot get the toolchain %s; put it on PATH, or check build.go in branch.yaml, the network and `go env GOPROXY`\n%w", m[1], err)
		}
		if downloadFailure.MatchString(failure.Output) {
			return fault.HostLacks("a dependency cannot be downloaded; check the network and `go env GOPROXY`\n%w", err)
		}
		if fault.ExitCode(err) == fault.ExitHostLacks { // a full disk says nothing about the source
			return err
		}
		return &CompileError{failure}
	}
	return err
}

// CompileError means that Go could not compile the source.
type CompileError struct{ Failure *proc.Error }

func (e *CompileError) Error() string { return e.Failure.Error() }

// releaseJob builds a package of tree by laying its changes over the one
// pristine copy of its base.
func (b *Builder) releaseJob(ctx context.Context, r *repo.Release, tree *patch.Tree, j job) job {
	j.inputs, j.cgo, j.pin = r.BuildDigest(tree), r.Build.Cgo, r.Build.Go
	if j.arch == "" {
		j.arch = runtime.GOARCH
	}
	if r.Source.Vendored {
		return b.wholeJob(ctx, r, tree, j)
	}
	j.prepare = func(scratch string) (string, []string, error) { return b.overlay(ctx, r, tree, scratch) }
	return j
}

// FirstMessage is the first thing that the compiler said.
func (e *CompileError) FirstMessage() string {
	for line := range strings.Lines(e.Failure.Output) {
		if !strings.HasPrefix(line, "#") {
			if _, inTree, found := strings.Cut(line, "/"+patchedDir+"/"); found {
				line = inTree
			}
			return strings.TrimSpace(line)
		}
	}
	return e.Failure.Err.Error()
}
