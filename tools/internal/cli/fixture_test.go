package cli_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// fixture is one script's module proxy and repository.
type fixture struct {
	proxy, repo string
	upstream    map[string]string // the files that every release starts from
	hashes      map[string]string // by version
	env         []string          // as a script starts with it
	snapshots   map[string]map[string]string
}

type fixtureKey struct{}

func fixtureOf(ts *testscript.TestScript) *fixture { return ts.Value(fixtureKey{}).(*fixture) }

var goEnv = sync.OnceValues(exec.Command("go", "env", "GOROOT", "GOCACHE").Output)

// setUp publishes testdata/fixture/kubernetes.txtar as v1.30.0, and makes $WORK/repo
// with the patches of testdata/fixture/patches.txtar and a branch 1.30 that lists them.
// Only Go's build cache is shared with the user. $ONLY_KUBEQUILT is a PATH with nothing else.
func setUp(env *testscript.Env) error {
	out, err := goEnv()
	if err != nil {
		return err
	}
	goRoot, goCache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	fixtures, err := filepath.Abs(filepath.Join("testdata", "fixture"))
	if err != nil {
		return err
	}
	work := func(name string) string { return filepath.Join(env.WorkDir, name) }
	f := &fixture{proxy: work(".proxy"), repo: work("repo"), hashes: map[string]string{}, snapshots: map[string]map[string]string{}}
	env.Values[fixtureKey{}], env.Cd = f, f.repo
	env.Vars = append(env.Vars,
		"FIXTURES="+fixtures, "ONLY_KUBEQUILT="+filepath.SplitList(env.Getenv("PATH"))[0], "PATH="+filepath.Join(goRoot, "bin")+":"+env.Getenv("PATH"),
		"HOME="+work(".home"), "KUBEQUILT_CACHE="+work(".cache"), "GOMODCACHE="+work(".modules"), "GOCACHE="+goCache,
		"GOPROXY=file://"+f.proxy, "GOSUMDB=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=kubequilt", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=kubequilt", "GIT_COMMITTER_EMAIL=test@example.com",
	)
	f.env = env.Vars
	if f.upstream, err = readArchive("kubernetes"); err != nil {
		return err
	}
	patches, err := readArchive("patches")
	return errors.Join(err,
		writeFile(work(".home/.config/go/telemetry/mode"), "off"), // or Go leaves a process writing in $WORK
		writeFiles(filepath.Join(f.repo, "patches"), patches),
		f.publish("v1.30.0", f.upstream),
		f.pin("v1.30.0", "cpu-leak/1.30.patch"),
	)
}

// release publishes a version: the fixture's files, with those of a directory
// laid over them and some deleted. It sets $HASH.
func release(ts *testscript.TestScript, args []string) {
	f := fixtureOf(ts)
	files := maps.Clone(f.upstream)
	if len(args) > 1 {
		changed, err := readDir(ts.MkAbs(args[1]))
		ts.Check(err)
		maps.Copy(files, changed)
		for _, name := range args[2:] {
			delete(files, name)
		}
	}
	ts.Check(f.publish(args[0], files))
	ts.Setenv("HASH", f.hashes[args[0]])
}

// branch writes, or replaces, the branch of a published version, with these patches as its series.
func branch(ts *testscript.TestScript, args []string) {
	ts.Check(fixtureOf(ts).pin(args[0], args[1:]...))
}

// publishModule puts a directory on the proxy as a dependency.
func publishModule(ts *testscript.TestScript, args []string) {
	files, err := readDir(ts.MkAbs(args[2]))
	ts.Check(err)
	_, err = fixtureOf(ts).serve(args[0], args[1], files)
	ts.Check(err)
}

func (f *fixture) publish(version string, files map[string]string) (err error) {
	f.hashes[version], err = f.serve(source.Module, version, files)
	return err
}

func (f *fixture) serve(module, version string, files map[string]string) (hash string, err error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range files {
		w, err := archive.Create(module + "@" + version + "/" + name)
		if err != nil {
			return "", err
		}
		if _, err := w.Write([]byte(text)); err != nil {
			return "", err
		}
	}
	if err := archive.Close(); err != nil {
		return "", err
	}
	dir := filepath.Join(f.proxy, module, "@v")
	err = writeFiles(dir, map[string]string{
		version + ".zip":  packed.String(),
		version + ".mod":  files["go.mod"],
		version + ".info": fmt.Sprintf(`{"Version": %q, "Time": "2024-01-02T03:04:05Z"}`, version),
	})
	if err != nil {
		return "", err
	}
	return dirhash.HashZip(filepath.Join(dir, version+".zip"), dirhash.Hash1)
}

func (f *fixture) pin(version string, patches ...string) error {
	if f.hashes[version] == "" {
		return fmt.Errorf("%s is not released", version)
	}
	var list strings.Builder
	for _, name := range patches {
		list.WriteString(name + "\n")
	}
	return writeFiles(filepath.Join(f.repo, "series", series.BranchOf(version)), map[string]string{
		"series":      list.String(),
		"branch.yaml": fmt.Sprintf("base: %s\nhash: %s\nrevision: 1\nbuild:\n  cgo: false\n", version, f.hashes[version]),
		"kubelet.mod": "// The lock.\n" + f.upstream["go.mod"],
		"kubelet.sum": "",
	})
}

func readArchive(name string) (map[string]string, error) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "fixture", name+".txtar"))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files, nil
}

func writeFiles(dir string, files map[string]string) (err error) {
	for name, text := range files {
		err = errors.Join(err, writeFile(filepath.Join(dir, name), text))
	}
	return err
}
